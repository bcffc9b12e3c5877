// The list of moves, each a way back to its position.

import { byId, element, stone, whenChanged } from "./dom.js";
import { place } from "./words.js";

export function movesPanel(session) {
  const list = byId("moves");
  const buttons = () => [...list.querySelectorAll("button")];

  function item(move, ply) {
    const { board, review } = session;
    const isMistake = review?.mistakes.some((mistake) => mistake.ply === ply);
    const [className, mark, remark] =
      ply === review?.lostAt
        ? ["mistake decisive", "??", ", which lost the game"]
        : isMistake
          ? ["mistake", "?", ", a mistake"]
          : ["", "", ""];
    const ariaLabel = `Move ${ply + 1}: ${board.sides[ply % 2]}, ${place(board, move)}${remark}`;
    const onclick = () => session.goTo(ply + 1);
    const button = element(
      "button",
      { className, ariaLabel, title: ariaLabel, onclick },
      stone(ply % 2),
      move + mark,
    );
    return element("li", {}, button);
  }

  // The list is one stop for Tab, and the arrows step through the game.
  list.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = buttons()[buttons().indexOf(event.target) + step];
    next?.focus();
    next?.click();
  };

  const draw = whenChanged((line) => list.replaceChildren(...line.map(item)));

  return () => {
    draw(session.line, session.review);
    buttons().forEach((button, ply) => {
      button.ariaCurrent = ply + 1 === session.ply;
      button.tabIndex = ply === Math.max(session.ply - 1, 0) ? 0 : -1;
      button.classList.toggle("undone", ply >= session.ply);
    });
  };
}
