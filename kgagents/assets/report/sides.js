// One side of a question, ours or the gold: its query, then its rows. Follows elements.js.
function addRows(parent, side, rows, size) {
  const box = add(parent, "div");
  if (rows.length) {
    const label = (cell) => (Object.hasOwn(side.labels, cell) ? side.labels[cell] : cell);
    addTable(box, side.columns, rows.map((row) => row.map(label)));
    const values = rows.flat();
    box.querySelectorAll("td").forEach((cell, position) => (cell.title = values[position] ?? ""));
  }
  add(box, "div", "muted", (rows.length && rows.length < size ? `First ${rows.length} of ` : "") + counted(size, "row"));
}

function addSide(parent, title, side) {
  const box = add(parent, "div", "side");
  add(box, "div", "caption", title);
  if (side.sparql) addSparql(box, side.sparql);
  if (side.error) add(box, "div", "problem", side.error);
  if (side.text) add(box, "pre", "text", side.text);
  if (side.size !== null) addRows(box, side, side.rows, side.size);
  else if (!side.sparql && !side.error && !side.text) add(box, "div", "muted", "No query.");
  return box;
}
