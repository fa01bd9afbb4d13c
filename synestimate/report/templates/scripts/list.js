// The list of concepts: one `view`, from which the box, the headings and the rows all follow.
// A page gives its `concepts`, `tableRow` and `download`, and NOUN, FIRST_ORDER, SORT_KEYS and FILTERS.

const body = byId("concepts").tBodies[0];
const headings = [...byId("concepts").tHead.querySelectorAll("th[data-column]")];
// Until a column is chosen the list has its own order, in which exact matches come first.
const view = { query: "", column: null, direction: "descending", limit: step, ...history.state };

function chosen(search) {
  let all = view.column ? sorted(concepts, view.column, view.direction) : concepts;
  for (const [name, passes] of Object.entries(FILTERS)) {
    if (view[name]) all = all.filter((concept) => passes(concept, view[name]));
  }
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
    const isSorted = heading.dataset.column === (view.column ?? FIRST_ORDER);
    if (isSorted) heading.setAttribute("aria-sort", view.direction);
    else heading.removeAttribute("aria-sort");
  }
  const kind = search.isEmpty ? NOUN : "matching";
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
  const first = ["label", "term"].includes(column) ? "ascending" : "descending";
  const other = view.direction === "ascending" ? "descending" : "ascending";
  const direction = column === (view.column ?? FIRST_ORDER) ? other : first;
  change({ column, direction, limit: step });
}

function showMore() {
  const before = body.rows.length;
  change({ limit: view.limit + 4 * step });
  body.rows[before].cells[0].focus();
}

byId("search").addEventListener("input", ({ target }) => change({ query: target.value, limit: step }));
byId("more").addEventListener("click", showMore);
byId("download").addEventListener("click", download);
for (const heading of headings) {
  heading.querySelector("button").addEventListener("click", () => sortBy(heading.dataset.column));
}
for (const name of Object.keys(FILTERS)) {
  byId(name).addEventListener("change", ({ target }) => change({ [name]: target.value, limit: step }));
  addEventListener("pageshow", () => (byId(name).value = view[name] ?? ""));
}
// A link within the page starts an entry of its own in the history.
addEventListener("hashchange", () => history.replaceState(view, ""));
addEventListener("pageshow", () => (byId("search").value = view.query));
byId("concept-list").hidden = false;
show();
