// The list of concepts: one `view`, from which the box, the headings and the rows all follow.

const byId = (id) => document.getElementById(id);
const { columns, rows, sourceSets, step, formula } = JSON.parse(byId("concept-data").textContent);
const concepts = rows.map((row) => {
  const concept = {};
  columns.forEach((column, place) => (concept[column] = row[place]));
  return Object.assign(concept, { sources: sourceSets[concept.sources], lines: linesOf(concept) });
});
const body = byId("concepts").tBodies[0];
const headings = [...byId("concepts").tHead.querySelectorAll("th")];
// Until a column is chosen the list has its own order, in which exact matches come first.
const view = { query: "", column: null, direction: "descending", limit: step, ...history.state };

function chosen(search) {
  const all = view.column ? sorted(concepts, view.column, view.direction) : concepts;
  if (search.isEmpty) return all;
  const matches = all.filter(search.matches);
  if (view.column) return matches;
  const exact = new Set(matches.filter(search.isExact));
  return [...exact, ...matches.filter((concept) => !exact.has(concept))];
}

function show() {
  const search = searchFor(view.query);
  const matches = chosen(search);
  const shown = matches.slice(0, view.limit);
  body.replaceChildren(...shown.map((concept) => tableRow(concept, search.otherTerm(concept))));
  for (const heading of headings) {
    const isSorted = heading.dataset.column === (view.column ?? "missing");
    if (isSorted) heading.setAttribute("aria-sort", view.direction);
    else heading.removeAttribute("aria-sort");
  }
  const kind = search.isEmpty ? "concepts" : "matching";
  byId("more").hidden = shown.length === matches.length;
  byId("shown").textContent = shown.length
    ? `Showing ${count(shown.length)} of ${count(matches.length)} ${kind}.`
    : byId("shown").dataset.none;
}

// The view is kept with the browser's history, so that Back returns to it.
function change(changes) {
  Object.assign(view, changes);
  show();
  history.replaceState(view, "");
}

function sortBy(column) {
  const first = column === "label" ? "ascending" : "descending";
  const other = view.direction === "ascending" ? "descending" : "ascending";
  const direction = column === (view.column ?? "missing") ? other : first;
  change({ column, direction, limit: step });
}

function showMore() {
  const before = body.rows.length;
  change({ limit: view.limit + 4 * step });
  body.rows[before].cells[0].focus();
}

let address = null;
function download() {
  address ??= csvAddress(concepts, columns.filter((column) => column !== "terms"), formula);
  element("a", "", { href: address, download: "missing-synonyms.csv" }).click();
}

byId("search").addEventListener("input", ({ target }) => change({ query: target.value, limit: step }));
byId("more").addEventListener("click", showMore);
byId("download").addEventListener("click", download);
for (const heading of headings) {
  heading.querySelector("button").addEventListener("click", () => sortBy(heading.dataset.column));
}
// A link within the page starts an entry of its own in the history.
addEventListener("hashchange", () => history.replaceState(view, ""));
addEventListener("pageshow", () => (byId("search").value = view.query));
byId("concept-list").hidden = false;
show();
