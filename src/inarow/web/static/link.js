// The address bar always holds a link to the whole game, and to how it is being looked at.

let held = null; // the board and moves that were last written there
let known = null; // the link that was last read or written

export function readLink() {
  held = null;
  known = location.hash;
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("game") && !link.has("moves")) return null;
  return {
    game: link.get("game"),
    moves: link.get("moves") ?? "",
    seats: [link.get("first"), link.get("second")],
    at: link.get("at"),
    paused: link.has("paused"),
    analysing: link.has("analysis"),
    network: link.get("network"),
  };
}

/** A link that drops moves gets a new entry in the history, so that Back returns to them. */
export function writeLink(session) {
  if (location.hash !== known) return; // a new link waits to be read, and must not be lost
  const { board, line, ply, players, network } = session;
  const link = new URLSearchParams({
    game: board.name,
    moves: line.join(board.moveNames.some((name) => name.length > 1) ? " " : ""),
    first: players[0],
    second: players[1],
  });
  if (ply < line.length) link.set("at", ply);
  if (session.paused) link.set("paused", 1);
  if (session.analysing) link.set("analysis", 1);
  if (network && network !== board.networks[0].key) link.set("network", network);

  const drops = held && (held.board !== board || held.line.some((move, i) => move !== line[i]));
  held = { board, line };
  if (drops) history.pushState(null, "", `#${link}`);
  else if (location.hash !== `#${link}`) history.replaceState(null, "", `#${link}`);
  known = location.hash;
}
