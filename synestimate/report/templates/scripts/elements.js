// Making parts of the page.

const byId = (id) => document.getElementById(id);

// Terms reach the page only as textContent, so none can become markup.
function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function count(value, digits = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function nameCell(concept) {
  const name = element("th", concept.label || concept.concept, { scope: "row", tabIndex: -1 });
  if (concept.label) name.append(element("small", concept.concept));
  return name;
}

// The page's data, with an object for each row.
function readData() {
  const data = JSON.parse(byId("concept-data").textContent);
  const named = (row) => {
    const item = {};
    data.columns.forEach((column, place) => (item[column] = row[place]));
    return item;
  };
  return { ...data, rows: data.rows.map(named) };
}
