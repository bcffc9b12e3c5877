// Building elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function stone(side) {
  return element("span", { className: `stone side-${side}`, ariaHidden: "true" });
}

export function setVariables(target, variables) {
  for (const [name, value] of Object.entries(variables))
    target.style.setProperty(`--${name}`, value);
  return target;
}

/** Leaves equal text alone, or a screen reader would say it again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Wraps `draw` to run only when its arguments change, so that focus and scrolling survive. */
export function whenChanged(draw) {
  let last;
  return (...now) => {
    if (last?.length === now.length && last.every((value, i) => value === now[i])) return;
    last = now;
    draw(...now);
  };
}
