// The list of moves, each a way back to its position.

import { byId, element, stone, whenChanged } from "./dom.js";
import { place } from "./words.js";

export function movesPanel(session) {
  const list = byId("moves");
  const buttons = () => [...list.querySelectorAll("button")];
  const canStep = (by) => session.ply + by >= 0 && session.ply + by <= session.line.length;
  const step = (by) => canStep(by) && session.goTo(session.ply + by);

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
    return element("li", {}, element("small", { ariaHidden: "true" }, `${ply + 1}.`), button);
  }

  byId("earlier").onclick = () => step(-1);
  byId("later").onclick = () => step(1);
  // The list is one stop for Tab, and the arrows step through the game.
  list.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.metaKey) step(by);
  };

  const fill = whenChanged((line) => list.replaceChildren(...line.map(item)));

  // Not `scrollIntoView`, which would move the whole page too.
  const follow = whenChanged((button) => {
    if (!button) return;
    const [box, { top, bottom, height }] = [list, button].map((it) => it.getBoundingClientRect());
    if (top < box.top || bottom > box.bottom)
      list.scrollTop += top - box.top - (box.height - height) / 2;
  });

  return () => {
    const hadFocus = list.contains(document.activeElement);
    fill(session.line, session.review);
    const current = buttons()[Math.max(session.ply - 1, 0)];
    buttons().forEach((button, ply) => {
      button.ariaCurrent = ply + 1 === session.ply;
      button.tabIndex = button === current ? 0 : -1;
      button.classList.toggle("undone", ply >= session.ply);
    });
    if (hadFocus) current?.focus({ preventScroll: true });
    follow(current);
    byId("earlier").ariaDisabled = !canStep(-1);
    byId("later").ariaDisabled = !canStep(1);
  };
}
