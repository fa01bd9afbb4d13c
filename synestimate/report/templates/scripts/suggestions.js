// The list of suggestions: a row for each, to accept or reject.

const [NOUN, FIRST_ORDER] = ["suggestions", "score"];
const SORT_KEYS = {
  label: (row) => fold(row.label || row.concept),
  term: (row) => fold(row.term),
  score: (row) => row.score,
};
const isDecided = (row) => ["accept", "reject"].includes(row.decision);
const FILTERS = {
  sibling: (row, name) => row.siblings.split("|").includes(name),
  branch: (row, place) => branches[place].has(row.concept),
  clashing: (row, wanted) => Boolean(row.clash) === (wanted === "yes"),
  decided: (row, wanted) => (isDecided(row) ? row.decision : "open") === wanted,
};

const { columns, rows: sheet, open, members, step, formula, store } = readData();
const branches = members.map((classes) => new Set(classes));
// The rest were decided earlier. They go into the download, so that it holds every decision.
const concepts = sheet.slice(0, open);
const kept = remembered();
for (const row of concepts) {
  row.terms = row.term;
  Object.assign(row, { lines: linesOf(row), decision: kept[row.key] ?? row.decision });
}

// A browser may forbid storage, and ticks then last only as long as the page.
function remembered() {
  try {
    return JSON.parse(localStorage.getItem(store)) ?? {};
  } catch {
    return {};
  }
}

function decide(rows, decision) {
  for (const row of rows) kept[row.key] = row.decision = decision;
  tally();
  try {
    localStorage.setItem(store, JSON.stringify(kept));
  } catch {
    byId("tally").append(" This browser does not keep them, so download before you leave.");
  }
}

function tally() {
  const number = (decision) => count(concepts.filter((row) => row.decision === decision).length);
  byId("tally").textContent = `${number("accept")} accepted, ${number("reject")} rejected.`;
}

function decisionCell(row) {
  const cell = element("td", "");
  const boxes = ["accept", "reject"].map((decision) => {
    const box = element("input", "", { type: "checkbox", value: decision, checked: row.decision === decision });
    box.setAttribute("aria-label", `${decision} ${row.term}`);
    cell.appendChild(element("label", decision)).prepend(box);
    return box;
  });
  cell.addEventListener("change", ({ target }) => {
    for (const box of boxes) box.checked &&= box === target;
    decide([row], target.checked ? target.value : "");
  });
  return cell;
}

function tableRow(row) {
  const term = element("td", row.term);
  const kind = [row.scope, row.term_type, row.language].filter(Boolean).join(", ");
  term.append(element("span", `${row.reason} Scope: ${kind}.`, { className: "second" }));
  const line = element("tr", "", { className: row.clash ? "clash" : "" });
  line.append(nameCell(row), term, element("td", count(row.score, 2)), decisionCell(row));
  return line;
}

function download() {
  const href = csvAddress(sheet.filter((row) => row.decision), columns, formula);
  element("a", "", { href, download: "reviewed.csv" }).click();
}

byId("accept-shown").addEventListener("click", () => {
  const shown = chosen(searchFor(view.query)).slice(0, view.limit);
  decide(shown.filter((row) => !row.decision && !row.clash && !row.doubt), "accept");
  show();
});
tally();
