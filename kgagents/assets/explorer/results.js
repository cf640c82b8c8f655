// A result as a paged table or a chart, with its export. Follows elements.js.
// `app` is the explorer or the web page: `call` asks its graph, and `on` names another graph.
function addButton(parent, text, act, style = "action") {
  const button = Object.assign(add(parent, "button", style, text), { type: "button" });
  button.addEventListener("click", act);
  return button;
}

function addShape(parent, tag, attributes, text) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  if (text !== undefined) shape.textContent = text;
  return shape;
}

function addProblem(parent, message) {
  Object.assign(add(parent, "div", "problem", message), { role: "alert" }).scrollIntoView({ block: "nearest" });
}

// Returns an action that reports its failure in `place`.
const guarded = (place, act) => async (...given) => {
  place.querySelector(":scope > .kga-problem")?.remove();
  try {
    await act(...given);
  } catch (error) {
    addProblem(place, error.message);
  }
};

function addLongText(parent, text, limit = 500) {
  const letters = text.length > limit ? [...text] : [];
  if (letters.length <= limit) return add(parent, "span", "", text);
  const shown = add(parent, "span", "", `${letters.slice(0, limit).join("")}… `);
  const all = addButton(parent, `Show all ${counted(letters.length, "character")}`, () => ((shown.textContent = text), all.remove()), "link");
  return shown;
}

function addCell(parent, cell, app) {
  if (!cell) return;
  if (cell.term) addButton(parent, cell.text, () => app.on(cell.graph).open(cell), "link").title = cell.term[1];
  else Object.assign(addLongText(parent, cell.text), cell.exact && { title: cell.exact });
  if (cell.language) add(parent, "span", "muted", ` @${cell.language}`);
}

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 15 });
// On the text, since a number may have more digits than JavaScript's.
const grouped = (text) => text.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en", { useGrouping: "min2" }));

function drawBars(el, { points }, app) {
  const most = Math.max(...points.map(({ y }) => Math.abs(y))) || 1;
  const bars = add(el, "div", "bars");
  for (const { label, value, y } of points.toSorted((a, b) => b.y - a.y)) {
    addCell(add(bars, "div"), label, app);
    const line = add(bars, "div");
    add(line, "span", y < 0 ? "below" : "above").style.width = `${(70 * Math.abs(y)) / most}%`;
    line.append(" ");
    addCell(line, { ...value, text: value.text.startsWith(".") ? value.text : grouped(value.text) }, app);
  }
}

function drawLine(el, { points, title }) {
  const sorted = points.toSorted((a, b) => a.x - b.x);
  const [first, last, heights] = [sorted[0], sorted.at(-1), sorted.map(({ y }) => y)];
  const [low, high] = [Math.min(0, ...heights), Math.max(0, ...heights)];
  const ticks = [low, (low + high) / 2, high];
  const left = 14 + 7 * Math.max(...ticks.map((y) => figure(y).length));
  const across = (x) => left + ((600 - left) * (x - first.x)) / (last.x - first.x);
  const up = (y) => 200 - (185 * (y - low)) / (high - low || 1);
  const picture = addShape(el, "svg", { class: "kga-line", viewBox: "0 0 620 225", role: "img", "aria-label": title });
  for (const y of ticks) {
    addShape(picture, "line", { x1: left, x2: 600, y1: up(y), y2: up(y) });
    addShape(picture, "text", { x: left - 8, y: up(y) + 4, "text-anchor": "end" }, figure(y));
  }
  addShape(picture, "text", { x: left, y: 218 }, first.label.text);
  addShape(picture, "text", { x: 600, y: 218, "text-anchor": "end" }, last.label.text);
  addShape(picture, "polyline", { points: sorted.map(({ x, y }) => `${across(x)},${up(y)}`).join(" ") });
  for (const { label, value, x, y } of sorted) {
    addShape(addShape(picture, "circle", { cx: across(x), cy: up(y), r: 2.5 }), "title", {}, `${label.text}: ${value.text}`);
  }
}

function drawRows(el, page, turn, app) {
  if (typeof page.boolean === "boolean") return add(el, "div", "verdict", page.boolean ? "Yes" : "No");
  if (!page.total) return add(el, "div", "verdict", "No rows match");
  const table = add(add(el, "div", "scroll"), "table");
  const head = add(add(table, "thead"), "tr");
  page.columns.forEach((name, at) => add(head, "th", page.rows[0][at]?.isNumber ? "figure" : "", name));
  const body = add(table, "tbody");
  for (const row of page.rows) {
    const line = add(body, "tr");
    for (const cell of row) addCell(add(line, "td", cell?.isNumber ? "figure" : ""), cell, app);
  }
  const pager = add(el, "div", "controls");
  const range = page.last ? `${figure(page.first + 1)}–${figure(page.first + page.rows.length)} of ` : "";
  add(pager, "span", "muted", range + counted(page.total, "row"));
  if (!page.last) return;
  for (const [text, to] of [["First", 0], ["Previous", page.page - 1], ["Next", page.page + 1], ["Last", page.last]]) {
    const isIdle = to < 0 || to > page.last || to === page.page;
    addButton(pager, text, () => isIdle || turn(to, text)).ariaDisabled = String(isIdle);
  }
}

// A result has its `query`, or else all its `pages` and its `csv`.
// Returns the row of buttons, to which a caller may add.
function drawResult(el, { result: { query, page, chart, pages, csv }, findings, code }, app) {
  if (findings?.length) {
    const list = add(el, "ul", "findings");
    for (const finding of findings) add(list, "li", "", finding);
  }
  const [rows, picture] = [add(el, "div", "rows"), add(el, "div")];
  const turn = guarded(rows, async (to, focused) => {
    const turned = pages?.[to] ?? (await app.call("page", query, to));
    rows.replaceChildren();
    drawRows(rows, turned, turn, app);
    [...rows.querySelectorAll(".kga-action")].find((button) => button.textContent === focused)?.focus();
  });
  drawRows(rows, page, turn, app);
  const tools = add(el, "div", "controls");
  if (chart) {
    (chart.kind === "line" ? drawLine : drawBars)(picture, chart, app);
    rows.hidden = true;
    const toggle = addButton(tools, "Show table", () => {
      [rows.hidden, picture.hidden] = [picture.hidden, rows.hidden];
      toggle.textContent = rows.hidden ? "Show table" : "Show chart";
    });
  }
  addButton(tools, "Export CSV", guarded(el, async () => {
    const file = new Blob(["\ufeff", csv ?? (await app.call("export", query))], { type: "text/csv" });
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "result.csv" });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }));
  if (code) {
    const source = Object.assign(add(el, "pre", "code", code), { hidden: true });
    addButton(tools, "Copy code", () => {
      source.hidden = false;
      navigator.clipboard?.writeText(code).catch(() => {}); // it is on show, to copy by hand
    });
  }
  return tools;
}
