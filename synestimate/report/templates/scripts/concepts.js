// The report's list: a row for each concept.

const MOST_SOURCES_NAMED = 8;
const [NOUN, FIRST_ORDER, FILTERS] = ["concepts", "missing", {}];
const SORT_KEYS = {
  label: (concept) => fold(concept.label || concept.concept),
  sources: (concept) => concept.sources.length,
  seen: (concept) => concept.seen,
  missing: (concept) => concept.missing,
};

const { columns, rows: concepts, sourceSets, step, formula } = readData();
for (const concept of concepts) {
  Object.assign(concept, { sources: sourceSets[concept.sources], lines: linesOf(concept) });
}

function sourcesCell(sources) {
  if (sources.length <= MOST_SOURCES_NAMED) return element("td", sources.join(", "));
  const cell = element("td", "");
  const all = cell.appendChild(element("details", sources.join(", ")));
  all.prepend(element("summary", `${sources.length} sources`));
  return cell;
}

function tableRow(concept, otherTerm) {
  const name = nameCell(concept);
  if (concept.stratum) name.append(element("span", concept.stratum, { className: "second" }));
  if (otherTerm) name.append(element("span", `Also “${otherTerm}”`, { className: "second" }));
  const missing = element("td", count(concept.missing, 1));
  const range = `${count(concept.lower)} to ${count(concept.upper)}`;
  missing.append(element("span", range, { className: "second" }));
  const row = element("tr", "");
  row.append(name, sourcesCell(concept.sources), element("td", count(concept.seen)), missing);
  return row;
}

let address = null;
function download() {
  address ??= csvAddress(concepts, columns.filter((column) => column !== "terms"), formula);
  element("a", "", { href: address, download: "missing-synonyms.csv" }).click();
}
