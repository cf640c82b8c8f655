// One side of a question, ours or the gold: its query, then its rows. Follows elements.js.
function addSide(parent, title, side) {
  const box = add(parent, "div", "side");
  add(box, "div", "caption", title);
  if (side.sparql) addSparql(box, side.sparql);
  if (side.error) add(box, "div", "problem", side.error);
  if (side.text) add(box, "pre", "text", side.text);
  if (side.rows.length) {
    const label = (cell) => (Object.hasOwn(side.labels, cell) ? side.labels[cell] : cell);
    addTable(box, side.columns, side.rows.map((row) => row.map(label)));
    const values = side.rows.flat();
    box.querySelectorAll("td").forEach((cell, position) => (cell.title = values[position] ?? ""));
  }
  if (side.size !== null) {
    const isCut = side.rows.length && side.rows.length < side.size;
    add(box, "div", "muted", (isCut ? `First ${side.rows.length} of ` : "") + counted(side.size, "row"));
  } else if (!side.sparql && !side.error && !side.text) {
    add(box, "div", "muted", "No query.");
  }
  return box;
}
