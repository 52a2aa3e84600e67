// The keys that `base.html` lists. Each does what a link or a button does too.
const ACTIONS = {
  j: () => step(+1),
  k: () => step(-1),
  t: () => document.getElementById("theme").click(),
  "?": () => document.getElementById("keys").togglePopover(),
  "/": search,
};

export function listenToKeys() {
  let previous = "";
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = actionFor(event, previous);
    previous = isTyping(event) ? "" : event.key;
    if (!action) return;
    event.preventDefault();
    action();
  });
  if (location.hash === "#search") search();
}

function isTyping({ target }) {
  return target.matches("input:not([type=radio], [type=checkbox]), textarea, select");
}

function actionFor(event, previous) {
  if (event.target.id === "search" && event.key === "ArrowDown") return () => step(+1);
  if (event.target.id === "search" && event.key === "Escape") return () => event.target.blur();
  if (isTyping(event)) return null;
  if (previous === "g") {
    const link = document.querySelector(`[data-go="${CSS.escape(event.key)}"]`);
    if (link) return () => link.click();
  }
  return ACTIONS[event.key];
}

// Moves the focus to the next row in that direction from wherever it is.
function step(direction) {
  const rows = [...document.querySelectorAll("[data-step]")].filter((row) => row.checkVisibility());
  if (direction < 0) rows.reverse();
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  rows.find((row) => document.activeElement.compareDocumentPosition(row) & side)?.focus();
}

function search() {
  const field = document.getElementById("search");
  if (!field) return location.assign("/sessions#search");
  field.focus();
  field.select();
}
