// The board: cells to look at, and over them a button for each move.

import { byId, element, setVariables, stone, whenChanged } from "./dom.js";
import { capital, outcome, percent, place } from "./words.js";

const FAINTEST_PRIOR = 0.02;

export function boardPanel(session) {
  let cells = [];
  let targets = [];
  let shown = null; // the position last drawn
  let aimed = null; // the move under the pointer or the keyboard's focus

  const build = whenChanged((board) => {
    const { rows, columns, gravity, moveNames } = board;
    setVariables(byId("table"), { rows, columns }).classList.toggle("free", !gravity);
    cells = Array.from({ length: rows * columns }, (_, i) =>
      setVariables(element("div", { className: "cell" }), { row: Math.floor(i / columns) }),
    );
    targets = moveNames.map(target);
    targets[Math.floor(targets.length / 2)].tabIndex = 0;
    byId("cells").replaceChildren(...cells);
    byId("targets").replaceChildren(...targets);
    drawNames(board);
    shown = null;
  });

  function target(move) {
    const button = element("button", { className: "target", tabIndex: -1, value: move });
    button.onclick = () => session.play(move);
    button.onpointerenter = (event) => aim(event.pointerType === "mouse" ? move : null);
    button.onpointerleave = button.onblur = () => aim(null);
    button.onfocus = () => {
      for (const other of targets) other.tabIndex = other === button ? 0 : -1;
      if (button.matches(":focus-visible")) aim(move);
    };
    return button;
  }

  function aim(move) {
    aimed = move;
    const landing = session.isHumansTurn ? session.position.landings[move] : null;
    cells.forEach((cell, i) => cell.classList.toggle("aimed", i === landing));
  }

  const drawStones = whenChanged((position) => {
    if (!position) return;
    const isNext = position.moves.length === shown?.moves.length + 1;
    const landings = new Set(Object.values(position.landings));
    cells.forEach((cell, i) => {
      const owner = position.owners[i];
      cell.classList.toggle("last", i === position.lastCell);
      cell.classList.toggle("winning", position.winningCells.includes(i));
      if (owner >= 0 && owner === shown?.owners[i]) return; // it may still be falling
      cell.replaceChildren();
      if (owner >= 0) cell.appendChild(stone(owner)).classList.toggle("new", isNext);
      else if (landings.has(i)) cell.appendChild(stone(position.turn)).classList.add("ghost");
    });
    byId("board").classList.toggle("won", position.winner !== null);
    shown = position;
  });

  function drawAdvice({ position, analysis, hint }) {
    for (const old of byId("cells").querySelectorAll(".badge")) old.remove();
    cells.forEach((cell, i) => cell.classList.toggle("hinted", i === position?.landings[hint]));
    for (const rating of analysis?.moves ?? []) {
      cells[position.landings[rating.move]].append(...badge(rating, session.board));
    }
  }

  byId("targets").onkeydown = (event) => {
    const { columns } = session.board;
    const at = targets.indexOf(event.target);
    const start = at - (at % columns);
    const next = {
      ArrowLeft: Math.max(at - 1, start),
      ArrowRight: Math.min(at + 1, start + columns - 1),
      ArrowUp: at - columns,
      ArrowDown: at + columns,
      Home: start,
      End: start + columns - 1,
    }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    targets[next]?.focus();
  };

  return () => {
    build(session.board);
    drawStones(session.position);
    drawAdvice(session);
    aim(aimed);
    targets.forEach((button, i) => {
      button.ariaLabel = describe(session, i);
      button.ariaDisabled = !(session.isHumansTurn && button.value in session.position.landings);
    });
  };
}

function drawNames({ columns, gravity, moveNames }) {
  const spans = (names) => names.map((name) => element("span", {}, name));
  const rowStarts = gravity ? [] : moveNames.filter((_, i) => i % columns === 0);
  const heads = moveNames.slice(0, columns).map((name) => (gravity ? name : name[0]));
  byId("row-names").replaceChildren(...spans(rowStarts.map((name) => name.slice(1))));
  byId("column-names").replaceChildren(...spans(heads));
}

function badge({ prior, verdict }, board) {
  const lines = [];
  if (verdict !== null)
    lines.push(element("b", { className: outcome(verdict) }, capital(outcome(verdict))));
  if (prior !== null && (board.gravity || prior >= FAINTEST_PRIOR)) lines.push(percent(prior));
  const made = element("span", { className: "badge" }, ...lines);
  return lines.length ? [setVariables(made, { prior: Math.sqrt(prior) })] : [];
}

/** What a screen reader says of a move: its cell, or its column from the bottom up. */
function describe({ board, position }, index) {
  const covers = (cell) => (board.gravity ? cell % board.columns : cell) === index;
  const owners = position?.owners.filter((owner, cell) => owner >= 0 && covers(cell)) ?? [];
  const stones = owners
    .reverse()
    .map((owner) => board.sides[owner])
    .join(", ");
  const from = owners.length > 1 ? " from the bottom" : "";
  return `${place(board, board.moveNames[index])}${from}: ${stones || "empty"}`;
}
