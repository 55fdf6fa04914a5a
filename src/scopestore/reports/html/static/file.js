// The filters of the one-file report, which has no server to ask.

const tabs = all("[data-show]");
const searchBox = all("input[name=q]")[0];
const sliceBox = all("select[name=slice]")[0];
const currentTab = () => tabs.find((tab) => tab.hasAttribute("aria-current")).dataset.show;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showCounts(countOf) {
  for (const tab of tabs) {
    const count = tab.querySelector("span");
    if (count) count.textContent = countOf(tab.dataset.show).toLocaleString("en");
  }
}

function sayIfEmpty(shown, elsewhere) {
  const message = all(".empty")[0];
  const noun = message.dataset.noun;
  message.hidden = shown > 0;
  message.replaceChildren(`No ${noun} matches.`);
  if (elsewhere) {
    const nouns = elsewhere === 1 ? noun : `${noun}s`;
    const button = element("button", "", `See ${elsewhere.toLocaleString("en")} ${nouns} in the other tabs.`);
    button.addEventListener("click", () => choose("all"));
    message.replaceChildren(`No ${noun} matches under “${currentTab()}”. `, button);
  }
}

// Cases. Those past the limit on text come as data, and become rows a batch at a time.

const BATCH = 200;
const restTemplate = document.getElementById("rest");
const rest = restTemplate ? JSON.parse(restTemplate.dataset.rest) : { cases: [], results: [] };
const cases = [
  ...all("[data-case]").map((row) => ({ ...JSON.parse(row.dataset.case), row })),
  ...rest.cases.map(([id, place]) => {
    const [groups, slices, track, brief, figures] = rest.results[place];
    return { id, groups, slices, track, brief, figures };
  }),
];
let unlisted = [];

function caseRow({ id, groups, slices, track, brief, figures }) {
  const marks = groups.map((title) =>
    restTemplate.content.querySelector(`[data-mark="${title}"] > *`).cloneNode(true),
  );
  const inBrief = brief.map(([name, old, now]) =>
    element("span", "", element("span", "quiet", name), ` ${old} → ${now}`),
  );
  const figureRows = figures.map(([name, old, now]) =>
    element("div", "text figure", element("h3", "", name), element("span", "", old), element("span", "", now)),
  );
  return element(
    "details",
    "case textless",
    element("summary", "", element("span", "title", id), ...marks, element("span", "track", track), element("span", "brief", ...inBrief)),
    element(
      "div",
      "opened",
      element("p", "quiet", slices.join(", ")),
      element("div", "text heads", element("span", ""), element("b", "", "Old"), element("b", "", "New")),
      ...figureRows,
      element("p", "quiet", "The text of this case is not in this file."),
    ),
  );
}

function listMore() {
  all(".empty")[0].before(...unlisted.splice(0, BATCH).map(caseRow));
  const button = document.getElementById("more");
  button.hidden = unlisted.length === 0;
  button.textContent = `Show more: ${unlisted.length.toLocaleString("en")} to go`;
}

function filterCases(words) {
  const slice = sliceBox?.value;
  const found = cases.filter(
    (one) => (!slice || one.slices.includes(slice)) && one.id.toLowerCase().includes(words),
  );
  const under = (title) => found.filter((one) => title === "all" || one.groups.includes(title));
  const shown = new Set(under(currentTab()));
  for (const one of cases) {
    if (one.row) one.row.hidden = !shown.has(one);
  }
  if (restTemplate) {
    all(".textless").forEach((row) => row.remove());
    unlisted = [...shown].filter((one) => !one.row);
    listMore();
  }
  showCounts((title) => under(title).length);
  sayIfEmpty(shown.size, found.length);
}

// Nodes. Unchanged ones stay folded only under "changes" with no search.

const nodes = all("[data-node]").map((row) => ({ ...JSON.parse(row.dataset.node), row }));

function filterNodes(words) {
  const tab = currentTab();
  const isFolded = tab === "changes" && !words;
  const found = nodes.filter((node) => node.names.some((name) => name.toLowerCase().includes(words)));
  const shown = new Set(found.filter((node) => ["changes", "all"].includes(tab) || node.marks.includes(tab)));
  let needed = -1; // Backwards, so that each row is met before its ancestors.
  for (const node of nodes.toReversed()) {
    node.row.hidden = !(shown.has(node) || node.depth <= needed);
    if (!node.row.hidden) needed = node.depth - 1;
  }
  for (const fold of all("details.fold")) {
    fold.open = !isFolded;
    fold.classList.toggle("undone", !isFolded);
  }
  showCounts((mark) => found.filter((node) => node.counted.includes(mark)).length);
  sayIfEmpty(shown.size, found.length);
}

function filter() {
  const words = searchBox.value.trim().toLowerCase();
  if (all(".trees").length) filterNodes(words);
  else filterCases(words);
}

function choose(title) {
  for (const tab of tabs) {
    if (tab.dataset.show === title) tab.setAttribute("aria-current", "true");
    else tab.removeAttribute("aria-current");
  }
  history.replaceState({ tab: title }, "");
  filter();
}

if (tabs.length) {
  tabs.forEach((tab) => tab.addEventListener("click", () => choose(tab.dataset.show)));
  document.getElementById("more")?.addEventListener("click", listMore);
  document.getElementById("list").addEventListener("input", filter);
  // After Back or a reload the browser fills in the controls again, and the list must follow.
  window.addEventListener("pageshow", () => setTimeout(() => choose(history.state?.tab ?? currentTab())));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#row-']");
    if (link && document.querySelector(link.hash).hidden) {
      searchBox.value = "";
      choose("changes");
    }
  });
}
