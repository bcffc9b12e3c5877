// The menus, the buttons and their keys.

import { byId, element, setText, whenChanged } from "./dom.js";
import { keepLink } from "./link.js";
import { HUMAN } from "./session.js";

const KEYS = { u: "undo", r: "redo", h: "hint", a: "analysing" };

export function controlsPanel(session, boards) {
  const menus = [byId("seat-0"), byId("seat-1")];
  const canResume = () => session.isHeld && (session.isWatching || session.isComputersTurn);

  function newGame(board) {
    keepLink();
    const stays = (key) => key !== session.board.housePlayer && offered(board, key);
    const seats = session.seats.map((key) => (stays(key) ? key : board.housePlayer));
    session.open({ board, seats });
  }

  byId("game").append(
    ...boards.map((b) => new Option(`${b.title}, ${b.columns}×${b.rows}`, b.name)),
  );
  byId("game").onchange = ({ target }) => newGame(boards[target.selectedIndex]);
  byId("new").onclick = () => newGame(session.board);
  byId("undo").onclick = () => session.goTo(session.undoPly);
  byId("redo").onclick = () => session.goTo(session.redoPly);
  byId("hint").onclick = () => session.askHint();
  byId("pause").onclick = () => (canResume() ? session.resume() : session.pause());
  byId("swap").onclick = () => session.seat(session.seats.toReversed());
  byId("copy").onclick = copyLink;
  for (const menu of menus) menu.onchange = () => session.seat(menus.map(({ value }) => value));

  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const id = KEYS[event.key.toLowerCase()];
    if (id) byId(id).click();
    else if (/^\d$/.test(event.key)) session.play(event.key);
  };

  const fillMenus = whenChanged((board) => {
    for (const menu of menus) menu.replaceChildren(new Option("Human", HUMAN), ...groups(board));
    byId("game").value = board.name;
    byId("digit-keys").hidden = !board.gravity;
  });

  const showSeats = whenChanged((seats) =>
    menus.forEach((menu, side) => (menu.value = seats[side])),
  );

  return () => {
    fillMenus(session.board);
    showSeats(session.seats, session.board);
    // Not `disabled`, which would take the keyboard's focus away.
    byId("undo").ariaDisabled = session.undoPly === null;
    byId("redo").ariaDisabled = session.redoPly === null;
    if (!session.current) return;
    byId("hint").ariaDisabled = !session.isHumansTurn;
    byId("pause").hidden = session.position.over || !(session.isWatching || canResume());
    byId("hint").hidden = !byId("pause").hidden;
    setText(byId("pause"), canResume() ? "Play on" : "Pause");
  };
}

/** The key, if that player can sit at this board. */
export function offered(board, key) {
  return key === HUMAN || board.players.some((player) => player.key === key) ? key : null;
}

function groups({ players }) {
  return [...Map.groupBy(players, ({ group }) => group)].map(([label, members]) =>
    element("optgroup", { label }, ...members.map(({ key, label }) => new Option(label, key))),
  );
}

async function copyLink({ target }) {
  const copying = navigator.clipboard.writeText(location.href);
  target.textContent = await copying.then(
    () => "Copied",
    () => "Copy it from the address bar",
  );
  setTimeout(() => (target.textContent = "Copy link"), 2000);
}
