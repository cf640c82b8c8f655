// The filterable, sortable table of questions. Follows elements.js, viewer.js and sides.js.
function drawQuestions(el, { names, metric, rows, packs, pack }) {
  const PAGE = 50;
  const isSingle = names.length === 1;
  const fixed = (value, digits) => (value === null ? "–" : value.toFixed(digits));
  rows.forEach((row, position) => (row.position = position));

  async function detailsOf(row) {
    const bytes = Uint8Array.from(atob(packs[Math.floor(row.position / pack)]), (c) => c.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return (await new Response(stream).json())[row.position % pack];
  }

  function addDetails(cell, row, records) {
    const sides = add(cell, "div", "sides");
    records.forEach((record, at) => {
      const sure = record.confidence === null ? "" : `, confidence ${Math.round(100 * record.confidence)}%`;
      const box = addSide(sides, (isSingle ? "Answer" : names[at]) + sure, record.predicted);
      if (record.error !== record.predicted.error) add(box, "div", "problem", record.error ?? "");
      if (record.reading) add(box, "div", "prose", `Read as: ${record.reading}`);
      if (record.text) add(box, "div", "prose", record.text);
      if (record.cause_detail) add(add(box, "ul", "findings"), "li", "", record.cause_detail);
    });
    const golds = records.map((record) => record.gold);
    addSide(sides, "Gold", golds.find((gold) => gold.rows.length) ?? golds[0]);
    records.forEach((record, at) => {
      add(cell, "div", "caption", isSingle ? "Trace" : `Trace of ${names[at]}`);
      draw(add(cell, "div"), record.steps);
    });
  }

  function addScore(cell, run) {
    add(cell, "span", "status", `${fixed(run.score, 2)} ${run.status}`).dataset.status = run.status;
    if (!isSingle && run.cause) add(cell, "div", "muted", run.cause);
  }

  const figure = (title, value, digits) =>
    ({ title, value, style: "figure", fill: (cell, row) => cell.append(fixed(value(row), digits)) });
  const columns = [
    { title: "Id", value: (row) => row.id, style: "id" },
    { title: "Question", value: (row) => row.question, style: "question",
      fill: (cell, row) => add(cell, "button", "link", row.question) },
    { title: "Form", value: (row) => row.forms.join(", ") },
    ...names.map((name, at) => ({ title: isSingle ? metric : name, value: (row) => row.runs[at].score,
      fill: (cell, row) => addScore(cell, row.runs[at]) })),
    isSingle && { title: "Cause", value: (row) => row.runs[0].cause, style: "cause" },
    isSingle && rows.some((row) => row.runs[0].calls) && figure("Calls", (row) => row.runs[0].calls, 0),
    isSingle && figure("Seconds", (row) => row.runs[0].seconds, 2),
  ].filter(Boolean);

  function addRow(row) {
    const line = add(body, "tr", "row");
    for (const { value, style, fill } of columns) {
      const cell = add(line, "td", style, fill ? undefined : value(row) ?? "");
      fill?.(cell, row);
    }
    const button = line.querySelector("button");
    button.ariaExpanded = "false";
    let opened = null;
    line.addEventListener("click", async () => {
      button.ariaExpanded = String(!opened);
      if (opened) return (opened = void opened.remove());
      opened = add(body, "tr", "opened");
      line.after(opened);
      const cell = Object.assign(add(opened, "td"), { colSpan: columns.length });
      addDetails(cell, row, await detailsOf(row));
    });
  }

  function addChoice(title, valuesOf) {
    const values = [...new Set(rows.flatMap(valuesOf))].filter(Boolean).sort();
    const choice = Object.assign(add(controls, "select"), { ariaLabel: title, hidden: !values.length });
    choice.append(new Option(`Any ${title.toLowerCase()}`, ""), ...values.map((value) => new Option(value, value)));
    filters.push((row) => !choice.value || valuesOf(row).includes(choice.value));
    return choice;
  }

  function showMore() {
    const count = body.querySelectorAll(":scope > .kga-row").length;
    shown.slice(count, count + PAGE).forEach(addRow);
    more.hidden = count + PAGE >= shown.length;
  }

  function refresh() {
    shown = rows.filter((row) => filters.every((fits) => fits(row)));
    if (order) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      shown.sort((first, second) => {
        const [a, b] = [order.value(first), order.value(second)];
        if (a === null || b === null) return (a === null) - (b === null);
        return order.sign * (typeof a === "number" ? a - b : compare(a, b));
      });
    }
    extent.textContent = `${shown.length.toLocaleString("en")} of ${counted(rows.length, "question")}`;
    body.replaceChildren();
    showMore();
  }

  let shown = rows;
  let order = null;
  el.replaceChildren();
  const controls = add(el, "div", "controls");
  const search = Object.assign(add(controls, "input"), { type: "search", placeholder: "Filter questions", ariaLabel: "Filter questions" });
  const filters = [(row) => `${row.id} ${row.question}`.toLowerCase().includes(search.value.trim().toLowerCase())];
  const differs = (row) => new Set(row.runs.map((run) => run.score)).size > 1;
  addChoice("Outcome", (row) => [...row.runs.map((run) => run.status), differs(row) && "runs differ"]);
  addChoice("Form", (row) => row.forms);
  const cause = addChoice("Cause", (row) => row.runs.map((run) => run.cause));
  const extent = Object.assign(add(controls, "span", "muted"), { role: "status" });
  controls.addEventListener("input", refresh);

  const table = add(add(el, "div", "scroll"), "table", "wide");
  const head = add(add(table, "thead"), "tr");
  for (const { title, value, style } of columns) {
    const cell = add(head, "th", style);
    add(cell, "button", "link", title).addEventListener("click", () => {
      order = { value, sign: order?.value === value ? -order.sign : 1 };
      for (const other of head.children) other.ariaSort = null;
      cell.ariaSort = order.sign > 0 ? "ascending" : "descending";
      refresh();
    });
  }
  const body = add(table, "tbody");
  const more = add(el, "button", "action", "Show more");
  more.addEventListener("click", showMore);
  refresh();

  // The list of causes is another section, and in a notebook another cell.
  document.addEventListener("click", ({ target }) => {
    const scope = el.closest(".jp-Notebook") ?? document;
    if (!target.dataset?.cause || !el.isConnected || !scope.contains(target)) return;
    for (const control of controls.querySelectorAll("input, select")) control.value = "";
    cause.value = target.dataset.cause;
    refresh();
    el.scrollIntoView({ behavior: "smooth" });
  });
}
