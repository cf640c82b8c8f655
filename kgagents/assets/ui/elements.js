// Tables and queries as elements. Text from graphs and models only ever reaches the page through
// textContent.
const SHOWN_ROWS = 50;
const SPARQL = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/,
    /(?<iri><[^\s<>"{}|^`]*>)/,
    /(?<variable>[?$][\p{L}\d_]+)/u,
    /(?<language>@[A-Za-z][\w-]*)/,
    /(?<name>(?:\p{L}[\p{L}\d_.\-]{0,99})?:(?:\.*(?:[\p{L}\d_:%\-]|\\.))*)/u,
    /(?<number>\d+(?:\.\d+)?)/,
    /(?<word>[\p{L}\d_]+)/u,
  ].map((part) => part.source).join("|"),
  "gu",
);

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value) ?? "");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const tokens = (step) => (step.usage ? step.usage.input_tokens + step.usage.output_tokens : 0);
const duration = (seconds) =>
  seconds < 0.9995 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;

function add(parent, tag, style, text) {
  const node = parent.appendChild(document.createElement(tag));
  if (style) node.className = `kga-${style}`;
  if (text !== undefined) node.textContent = text;
  return node;
}

const isSaving = (event) => (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";

// JupyterLab would take Enter and the arrow keys. It looks for the mark as each key reaches it.
function keepKeys(el) {
  el.dataset.lmSuppressShortcuts = "true";
  el.onkeydown = (event) => void el.toggleAttribute("data-lm-suppress-shortcuts", !isSaving(event));
}

// Hides the saved copy of a widget that is running. kept.html has the other half.
function replaceCopy(el, model) {
  const copy = `[data-copy="${model.get("_copy_id")}"]`;
  add(el, "style", "", `${copy}, .jp-OutputArea-child:has(${copy}) { display: none; }`).dataset.replaces = model.get("_copy_id");
}

function addSparql(parent, sparql) {
  const block = add(parent, "pre", "sparql");
  let end = 0;
  for (const match of sparql.matchAll(SPARQL)) {
    add(block, "span", "", sparql.slice(end, match.index));
    add(block, "span", Object.keys(match.groups).find((kind) => match.groups[kind]), match[0]);
    end = match.index + match[0].length;
  }
  add(block, "span", "", sparql.slice(end));
}

function addTable(parent, columns, rows) {
  const table = add(add(parent, "div", "scroll"), "table");
  if (columns.length) {
    const head = add(add(table, "thead"), "tr");
    for (const column of columns) add(head, "th", "", asText(column));
  }
  const body = add(table, "tbody");
  for (const row of rows.slice(0, SHOWN_ROWS)) {
    const line = add(body, "tr");
    for (const cell of row) add(line, "td", "", asText(cell ?? ""));
  }
  if (rows.length > SHOWN_ROWS) {
    add(parent, "div", "muted", `First ${SHOWN_ROWS} of ${counted(rows.length, "row")}`);
  }
}
