// The table of each move's prior, value and verdict.

import { byId, element, setText, setVariables, whenChanged } from "./dom.js";
import { capital, outcome, percent, unusable } from "./words.js";

const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
const COLUMNS = [
  {
    key: "prior",
    title: "Prior",
    note: "Prior: the network's first impression.",
    draw: (prior) => meter(percent(prior), 0, prior),
  },
  {
    key: "value",
    title: "Search",
    note: "Search: its value after thinking, from −1 (lost) to +1 (won).",
    draw: (value) => meter(signed(value), 0.5, (value + 1) / 2),
  },
  {
    key: "verdict",
    title: "Perfect",
    note: "Perfect: the outcome if nobody errs again.",
    draw: (verdict) => element("span", { className: outcome(verdict) }, capital(outcome(verdict))),
  },
];

export function analysisPanel(session) {
  const [toggle, menu] = [byId("analysing"), byId("network")];
  toggle.onchange = menu.onchange = () => session.setAnalysis(toggle.checked, menu.value);

  const fillMenu = whenChanged(({ networks }) => {
    menu.replaceChildren(...networks.map(({ key, label }) => new Option(label, key)));
    menu.hidden = networks.length < 2;
    byId("ratings").replaceChildren();
  });

  const showNetwork = whenChanged((network) => (menu.value = network));

  // The last table stays, dimmed, until the next one comes, so that the page does not jump.
  const drawTable = whenChanged((analysis) => {
    byId("ratings").ariaBusy = !analysis;
    if (!analysis) return;
    const { board, position } = session;
    const columns = COLUMNS.filter(({ key }) =>
      analysis.moves.some((rating) => rating[key] !== null),
    );
    byId("ratings").replaceChildren(...(columns.length ? table(board, analysis, columns) : []));
    setText(byId("analysis-note"), note(board, position, columns));
    setText(byId("analysis-problem"), unusable(analysis));
  });

  return () => {
    toggle.checked = session.analysing;
    byId("analysis").hidden = !session.analysing;
    fillMenu(session.board);
    showNetwork(session.network, session.board);
    drawTable(session.analysis);
  };
}

function table(board, { moves, best }, columns) {
  const ranked = moves.toSorted(
    (a, b) => (b.move === best) - (a.move === best) || b.verdict - a.verdict || b.prior - a.prior,
  );
  const heads = ["Move", ...columns.map(({ title }) => title)];
  const rows = (board.gravity ? moves : ranked).map((rating) =>
    element(
      "tr",
      { className: rating.move === best ? "best" : "" },
      element("th", { scope: "row" }, rating.move, ...(rating.move === best ? [star()] : [])),
      ...columns.map(({ key, draw }) =>
        element("td", {}, rating[key] === null ? "not searched" : draw(rating[key])),
      ),
    ),
  );
  const head = element("tr", {}, ...heads.map((title) => element("th", { scope: "col" }, title)));
  return [element("thead", {}, head), element("tbody", {}, ...rows)];
}

function star() {
  const label = "the search's choice";
  return element("span", { role: "img", ariaLabel: label, title: label }, " ★");
}

/** A number, and a bar between two points from 0 to 1. */
function meter(text, ...ends) {
  const bar = setVariables(element("i"), {
    from: percent(Math.min(...ends)),
    to: percent(Math.max(...ends)),
  });
  return element("div", { className: "meter" }, element("span", {}, text), bar);
}

function note(board, position, columns) {
  if (position.over) return "The game is over. Pick an earlier move to see its ratings.";
  return [
    columns.length ? `For ${board.sides[position.turn]}.` : "",
    ...columns.map((column) => column.note),
    board.networks.length ? "" : "No network has been trained for this board yet.",
    board.solved || columns.some(({ key }) => key === "verdict")
      ? ""
      : "With this many empty cells, the board is too large to solve exactly.",
  ].join(" ");
}
