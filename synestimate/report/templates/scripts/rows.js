// A concept as a row of the table.

const MOST_SOURCES_NAMED = 8;

// Terms reach the page only as textContent, so none can become markup.
function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function count(value, digits = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function sourcesCell(sources) {
  if (sources.length <= MOST_SOURCES_NAMED) return element("td", sources.join(", "));
  const cell = element("td", "");
  const all = cell.appendChild(element("details", sources.join(", ")));
  all.prepend(element("summary", `${sources.length} sources`));
  return cell;
}

function tableRow(concept, otherTerm) {
  const name = element("th", concept.label || concept.concept, { scope: "row", tabIndex: -1 });
  if (concept.label) name.append(element("small", concept.concept));
  if (concept.stratum) name.append(element("span", concept.stratum, { className: "second" }));
  if (otherTerm) name.append(element("span", `Also “${otherTerm}”`, { className: "second" }));
  const missing = element("td", count(concept.missing, 1));
  const range = `${count(concept.lower)} to ${count(concept.upper)}`;
  missing.append(element("span", range, { className: "second" }));
  const row = element("tr", "");
  row.append(name, sourcesCell(concept.sources), element("td", count(concept.seen)), missing);
  return row;
}
