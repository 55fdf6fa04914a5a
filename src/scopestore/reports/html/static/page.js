// The pages work without this. It adds keys, and the filters of a self-contained file.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

function step(by) {
  const rows = all(".case > summary, .fold > summary, .pair:not(.same) summary").filter(
    (row) => row.checkVisibility(),
  );
  const linked = document.querySelector(".pair:target summary");
  const at = rows.indexOf(document.activeElement === document.body ? linked : document.activeElement);
  rows[Math.min(Math.max(at + by, 0), rows.length - 1)]?.focus();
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

function filterCases() {
  const group = all("[data-show][aria-current]")[0].dataset.show;
  const slice = all("select[name=slice]")[0]?.value;
  const words = all("input[name=q]")[0].value.trim().toLowerCase();
  const rows = all("[data-case]");
  for (const row of rows) {
    const found = JSON.parse(row.dataset.case);
    row.hidden = !(
      (group === "all" || found.groups.includes(group)) &&
      (!slice || found.slices.includes(slice)) &&
      found.id.toLowerCase().includes(words)
    );
  }
  all(".empty")[0].hidden = rows.some((row) => !row.hidden);
}

const tabs = all("[data-show]");
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    tabs.forEach((other) => other.removeAttribute("aria-current"));
    tab.setAttribute("aria-current", "true");
    filterCases();
  });
}
if (tabs.length) document.addEventListener("input", filterCases);

// Paging and filtering load a new page, and notes that are half written must outlast that.
const notes = document.getElementById("notes");
if (notes) {
  const draft = `notes on ${notes.form.comparison.value}`;
  if (document.querySelector("#decide [role=status]")) sessionStorage.removeItem(draft);
  notes.value ||= sessionStorage.getItem(draft) ?? "";
  notes.addEventListener("input", () => sessionStorage.setItem(draft, notes.value));
}

// A page that the browser brings back must show the decisions made since.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
