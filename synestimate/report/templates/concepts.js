"use strict";
const byId = (id) => document.getElementById(id);
const { columns, rows, step, formula } = JSON.parse(byId("concept-data").textContent);
const count = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let searchable = null;
let matches = rows;
let limit = step;

// Terms reach the page only as textContent, so none can become markup.
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function tableRow([concept, label, seen, missing, lower, upper]) {
  const name = Object.assign(element("th", label || concept), { scope: "row" });
  if (label) name.append(element("small", concept));
  const cells = [count(seen), count(missing, 1), `${count(lower)} to ${count(upper)}`];
  const row = document.createElement("tr");
  row.append(name, ...cells.map((text) => element("td", text)));
  return row;
}

function show() {
  const shown = matches.slice(0, limit);
  const kind = matches === rows ? "concepts" : "matching";
  byId("concepts").tBodies[0].replaceChildren(...shown.map(tableRow));
  byId("more").hidden = shown.length === matches.length;
  byId("shown").textContent = shown.length
    ? `Showing ${count(shown.length)} of ${count(matches.length)} ${kind}.`
    : "No match. Each concept is listed under one of its terms, so try its identifier.";
}

function search() {
  const words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  searchable ??= rows.map(([concept, label]) => fold(`${concept} ${label}`));
  const matching = (_, place) => words.every((word) => searchable[place].includes(word));
  matches = words.length ? rows.filter(matching) : rows;
  limit = step;
  show();
}

// An apostrophe keeps a spreadsheet from running a cell as a formula.
const startsFormula = new RegExp(formula);
function csvCell(value) {
  if (typeof value === "number") return value;
  return `"${startsFormula.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

let csvAddress = null;
function download() {
  if (!csvAddress) {
    const lines = [columns, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
    // Without the byte-order mark, Excel misreads UTF-8.
    csvAddress = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  }
  Object.assign(element("a", ""), { href: csvAddress, download: "missing-synonyms.csv" }).click();
}

byId("search").addEventListener("input", search);
byId("download").addEventListener("click", download);
byId("more").addEventListener("click", () => {
  limit += 4 * step;
  show();
});
document.querySelector(".controls").hidden = false;
show();
