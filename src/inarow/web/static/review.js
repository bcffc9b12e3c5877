// The finished game: who stood to win at each move, and where that changed.

import { byId, element, setText, setVariables, stone, whenChanged } from "./dom.js";
import { outcome, place, unusable } from "./words.js";

export function reviewPanel(session) {
  function inspect(ply) {
    session.goTo(ply);
    session.setAnalysis(true);
  }

  function bar(value, ply) {
    const made = element("span", {
      className: value < 0 ? "behind" : "",
      title: `After ${ply} moves`,
    });
    made.onclick = () => session.goTo(ply);
    return setVariables(made, {
      "red-lead": Math.max(value, 0),
      "yellow-lead": Math.max(-value, 0),
    });
  }

  function item({ ply, before, after, better }) {
    const { board, line, review } = session;
    const name = (value) => (value || review.exact ? `a ${outcome(value)}` : "an open game");
    const text =
      `Move ${ply + 1}: ${board.sides[ply % 2]}'s ${place(board, line[ply])} turned ` +
      `${name(before)} into ${name(after)}. Better was ${better}.`;
    const className = ply === review.lostAt ? "decisive" : "";
    return element(
      "li",
      {},
      element("button", { className, onclick: () => inspect(ply) }, stone(ply % 2), text),
    );
  }

  const draw = whenChanged((review) => {
    setText(byId("review-summary"), review ? summary(session) : "Going through the game…");
    byId("review-chart").replaceChildren(...(review?.values.map(bar) ?? []));
    byId("mistakes").replaceChildren(...(review?.mistakes.map(item).reverse() ?? []));
    setText(byId("review-problem"), unusable(review));
    const source = review?.exact ? "With perfect play" : "By a search's estimate";
    setText(
      byId("review-note"),
      review ? `${source}, Red wins where bars rise, and Yellow where they hang.` : "",
    );
  });

  return () => {
    byId("review").hidden = !session.review && !session.isBusy("review");
    draw(session.review);
    [...byId("review-chart").children].forEach((made, ply) =>
      made.classList.toggle("now", ply === session.ply),
    );
  };
}

function summary({ board, review: { lostAt, values, mistakes, exact } }) {
  if (lostAt !== null) {
    return `${board.sides[lostAt % 2]} ${exact ? "lost" : "seems to have lost"} the game at move ${lostAt + 1}.`;
  }
  const end = values.at(-1);
  if (end === 0)
    return mistakes.length ? "A draw, with chances missed." : "A draw, with no mistake found.";
  const loser = board.sides[end > 0 ? 1 : 0];
  return exact
    ? `${loser} never had a chance: the game was lost from the start.`
    : `No one move lost it for ${loser}.`;
}
