// The whole list as a CSV file.

function csvAddress(concepts, columns, formula) {
  // An apostrophe keeps a spreadsheet from running a cell as a formula.
  const startsFormula = new RegExp(formula);
  function cell(value) {
    if (typeof value === "number") return value;
    const text = Array.isArray(value) ? value.join("|") : value;
    return `"${startsFormula.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  }
  const rows = [columns, ...concepts.map((concept) => columns.map((column) => concept[column]))];
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Without the byte-order mark, Excel misreads UTF-8.
  return URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
}
