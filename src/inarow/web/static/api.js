// Talking to the server.

const STATUS_INTERVAL = 400;

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Refusal extends Error {}

/** Gets `/api/<path>`, or posts the question to it. Once `signal` aborts, it never answers. */
export async function ask(path, question, signal) {
  const post = question && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(question),
  };
  const response = await fetch(`api/${path}`, { ...post, signal }).catch(() => {
    throw new Error("The server does not answer. Is inarow play --web still running?");
  });
  const answer = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  if (response.ok) return answer;
  const reason = answer.error ?? response.statusText;
  if (response.status === 400 || response.status === 413) throw new Refusal(reason);
  throw new Error(`The server failed: ${reason}.`);
}

/** While `isWaiting()` holds, keeps telling `report` whether the server is compiling. */
export async function watchCompiling(isWaiting, report) {
  for (;;) {
    await sleep(STATUS_INTERVAL);
    const status = isWaiting() ? await ask("status").catch(() => ({})) : {};
    report(Boolean(status.compiling));
  }
}
