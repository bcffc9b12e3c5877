// The menus and the buttons.

import { byId, element, setText, whenChanged } from "./dom.js";
import { HUMAN } from "./session.js";
import { keyName } from "./words.js";

export function controlsPanel(session, boards) {
  const menus = [byId("seat-0"), byId("seat-1")];
  const canResume = () => session.isHeld && (session.isWatching || session.isComputersTurn);

  byId("game").append(
    ...boards.map((b) => new Option(`${b.title}, ${b.columns}×${b.rows}`, b.name)),
  );
  byId("game").onchange = ({ target }) => session.newGame(boards[target.selectedIndex]);
  byId("new").onclick = () => session.newGame(session.board);
  byId("undo").onclick = () => session.goTo(session.undoPly);
  byId("redo").onclick = () => session.goTo(session.redoPly);
  byId("hint").onclick = () => session.askHint();
  byId("pause").onclick = () => (canResume() ? session.resume() : session.pause());
  byId("swap").onclick = () => session.seat(session.seats.toReversed());
  byId("copy").onclick = copyLink;
  for (const menu of menus) menu.onchange = () => session.seat(menus.map(({ value }) => value));

  const fillMenus = whenChanged((board, ...missing) => {
    for (const menu of menus) {
      const absent = missing.map(absentOption);
      menu.replaceChildren(...absent, new Option("Human", HUMAN), ...groups(board));
    }
    byId("game").value = board.name;
    byId("digit-keys").hidden = !board.gravity;
  });

  const showSeats = whenChanged((seats) =>
    menus.forEach((menu, side) => (menu.value = seats[side])),
  );

  return () => {
    const { board, seats, players, missing } = session;
    fillMenus(board, ...missing);
    showSeats(seats, board);
    byId("next-players").hidden = seats.every((key, side) => key === players[side]);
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

function absentOption(key) {
  return element("option", { value: key, disabled: true }, `Missing: ${keyName(key)}`);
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
