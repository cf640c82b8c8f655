// Each task's input and output on the web page. Follows elements.js.
const TASKS = {}; // the server's `forms`

function inputFor(task, text) {
  return { text: { data: text }, table: { csv: text } }[TASKS[task].input] ?? text;
}

function addAnswer(el, output) {
  if (output.reading) {
    const line = add(el, "div");
    add(line, "span", "caption", "Read as ");
    line.append(output.reading);
    const sure = output.confidence;
    if (sure) add(line, "span", `badge kga-${sure < 0.5 ? "unsure" : "sure"}`, `confidence ${Math.round(100 * sure)}%`);
  }
  const [cell, size] = [output.rows?.[0]?.[0], output.size ?? output.rows?.length];
  const label = (value) => (Object.hasOwn(output.labels ?? {}, value) ? output.labels[value] : value);
  if (!output.sparql) add(el, "div", "verdict", "No answer");
  else if (!size) add(el, "div", "verdict", "No rows match");
  else if (size === 1 && output.columns.length === 1 && ["true", "false"].includes(cell)) add(el, "div", "verdict", cell === "true" ? "Yes" : "No");
  else {
    const table = output.table ?? { ...output, size }; // an older share has none
    addTable(el, table.columns, table.rows.slice(0, SHOWN_ROWS).map((row) => row.map(label)));
    add(el, "div", "muted", (table.size > SHOWN_ROWS ? `First ${SHOWN_ROWS} of ` : "") + counted(table.size, "row"));
  }
  if (output.endpoints?.length) add(el, "div", "muted", `From ${output.endpoints.join(", ")}`);
  if (output.answer) add(el, "div", "prose", output.answer);
  for (const finding of output.findings ?? []) add(add(el, "ul", "findings"), "li", "", finding);
  if (output.sparql) addSparql(el, output.sparql);
}

function addLinkedText(el, text, annotations) {
  const letters = [...text]; // offsets count code points
  const prose = add(el, "div", "prose");
  let end = 0;
  for (const link of annotations.filter((one) => one.entity).sort((a, b) => a.start - b.start)) {
    if (link.start < end) continue;
    prose.append(letters.slice(end, link.start).join(""));
    add(prose, "mark", "", letters.slice(link.start, (end = link.end)).join("")).title = link.identifier;
  }
  prose.append(letters.slice(end).join(""));
}

function addOutput(el, text, { task, output, error }) {
  if (error) add(el, "div", "problem", error.content);
  const form = TASKS[task];
  if (form.output === "answer") return addAnswer(el, output);
  if (form.output === "links") {
    if (form.input === "text") addLinkedText(el, text, output.annotations);
    const rows = output.annotations.map((link) => [
      form.input === "table" ? `row ${link.row + 1}, column ${link.column + 1}` : [...text].slice(link.start, link.end).join(""),
      link.label ?? "not in the graph",
      link.entity,
      link.confidence ? `${Math.round(100 * link.confidence)}%` : "",
    ]);
    return rows.length ? addTable(el, ["where", "entity", "IRI", "confidence"], rows) : add(el, "div", "verdict", "Nothing to link");
  }
  add(el, "div", "prose", output.output ?? output.formatted);
  for (const source of output.sources ?? []) (add(el, "div", "caption", `[${source.number}]`), addAnswer(el, source));
}
