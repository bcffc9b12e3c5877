// Keys that work anywhere on the page.

import { byId } from "./dom.js";

const BUTTONS = { u: "undo", r: "redo", h: "hint", a: "analysing" };
const NEXT_DIGIT_WAIT = 1000; // milliseconds

export function listenToKeys(session) {
  let typing = null; // digits that may begin a longer column number, such as the 1 of 12

  function type(digit, earlier) {
    const { digits, position } = earlier ?? { digits: "", position: session.position };
    const column = digits + digit;
    const play = () => position === session.position && session.play(column);
    if (!session.board.moveNames.includes(`${column}0`)) return play();
    const timer = setTimeout(() => stopTyping().play(), NEXT_DIGIT_WAIT);
    typing = { digits: column, position, play, timer };
  }

  function stopTyping() {
    const stopped = typing;
    clearTimeout(typing?.timer);
    typing = null;
    return stopped;
  }

  document.onkeydown = (event) => {
    // Some keyboards need Shift for each digit.
    if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
    const [key, earlier] = [event.key.toLowerCase(), stopTyping()];
    if (/^\d$/.test(key)) type(key, earlier);
    else if (key === "enter" && earlier) earlier.play();
    else if (key in BUTTONS) byId(BUTTONS[key]).click();
    else return;
    event.preventDefault(); // or a menu with the focus would jump to an entry that starts so
  };

  // A menu that was used by pointer lets go of the focus, so that no later key changes it.
  for (const menu of document.querySelectorAll("select")) {
    let byPointer = false;
    menu.addEventListener("pointerdown", () => (byPointer = true));
    menu.addEventListener("blur", () => (byPointer = false));
    menu.addEventListener("change", () => byPointer && menu.blur());
  }
}
