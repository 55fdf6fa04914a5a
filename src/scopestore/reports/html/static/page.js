// Keys and focus, for the review page and the one-file report alike. Both work without this.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function step(by) {
  const rows = all(".case > summary, .fold > summary, .pair:not(.same, .context) summary").filter(
    (row) => row.checkVisibility(),
  );
  const here = document.activeElement;
  const way = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = rows.filter((row) => here.compareDocumentPosition(row) & way);
  (by > 0 ? ahead[0] : ahead.at(-1))?.focus();
}

const keys = {
  j: () => step(1),
  k: () => step(-1),
  n: () => all("#list [rel=next]")[0]?.click(),
  p: () => all("#list [rel=prev]")[0]?.click(),
  d: () => all("#decide input[type=radio]")[0]?.focus(),
  "/": () => all("input[type=search]")[0]?.focus(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input[type=search], input[type=text]");
  if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey && keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
});

// A link to a row only scrolls to it. Keys need the focus there too.
function focusLinkedRow() {
  all(".pair:target summary").at(-1)?.focus({ preventScroll: true });
}
window.addEventListener("hashchange", focusLinkedRow);
window.addEventListener("load", focusLinkedRow);
document.addEventListener("click", (event) => {
  if (event.target.closest("a[href^='#row-']")) setTimeout(focusLinkedRow);
});
