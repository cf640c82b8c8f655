// The sortable table of questions. Follows details.js and filters.js.
function addScore(cell, run, withCauses) {
  if (!run) return add(cell, "span", "muted", "not asked");
  add(cell, "span", "status", `${scoreText(run.score)} ${run.status}`).dataset.status = run.status;
  if (run.members) {
    const isOther = membersOf(run).includes("other than the gold");
    add(cell, "div", isOther ? "other" : "muted", `Chosen: ${run.members.chosen.join(", ") || "none"}`);
  }
  if (withCauses) for (const cause of run.causes) add(cell, "div", "muted", cause);
}

function columnsOf(names, metric, rows) {
  const isSingle = names.length === 1;
  const figure = (title, value, digits) =>
    ({ title, value, style: "figure", fill: (cell, row) => cell.append(value(row)?.toFixed(digits) ?? "–") });
  const expected = (row) => row.runs.find((run) => run?.members)?.members.expected.join(", ") ?? "";
  const addQuestion = (cell, row) => {
    add(cell, "button", "link", row.question);
    const isHidden = row.differing.length && !row.differing.includes(metric);
    if (isHidden) add(cell, "div", "muted", `Runs differ in: ${row.differing.join(", ")}`);
  };
  return [
    { title: "Id", value: (row) => row.id, style: "id" },
    { title: "Question", value: (row) => row.question, style: "question", fill: addQuestion },
    { title: "Form", value: (row) => row.forms.join(", ") },
    ...names.map((name, at) => ({ title: isSingle ? metric : name, value: (row) => row.runs[at]?.score ?? null,
      fill: (cell, row) => addScore(cell, row.runs[at], !isSingle) })),
    rows.some(expected) && { title: "Expected members", value: expected },
    isSingle && { title: "Cause", value: (row) => row.runs[0].causes.join(", ") || null, style: "cause" },
    isSingle && rows.some((row) => row.runs[0].calls) && figure("Calls", (row) => row.runs[0].calls, 0),
    isSingle && figure("Seconds", (row) => row.runs[0].seconds, 2),
  ].filter(Boolean);
}

function drawQuestions(el, { key, names, metric, rows, packs, pack }) {
  const PAGE = 50;
  rows.forEach((row, position) => {
    row.position = position;
    // Two runs may have one id for different questions.
    row.key = rows.findIndex((other) => other.id === row.id) === position ? row.id : `${row.id}~${position}`;
    row.runs.forEach((run, at) => run && (run.name = names[at]));
  });

  async function detailsOf(row) {
    const bytes = Uint8Array.from(atob(packs[Math.floor(row.position / pack)]), (c) => c.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return (await new Response(stream).json())[row.position % pack];
  }

  function addRow(row) {
    const line = add(body, "tr", "row");
    for (const { title, value, style, fill } of columns) {
      const cell = add(line, "td", style, fill ? undefined : value(row) ?? "");
      cell.dataset.title = title;
      fill?.(cell, row);
    }
    let opened = null;
    async function showDetails() {
      line.querySelector("button").ariaExpanded = String(open.has(row.key));
      if (!open.has(row.key)) return opened?.remove();
      line.after((opened = add(body, "tr", "opened")));
      addDetails(Object.assign(add(opened, "td"), { colSpan: columns.length }), names, await detailsOf(row));
    }
    line.addEventListener("click", () => {
      if (!open.delete(row.key)) open.add(row.key);
      showDetails();
      address.write(state());
    });
    showDetails();
  }

  function showUpTo(count) {
    shown.slice(drawn, count).forEach(addRow);
    drawn = count;
    more.hidden = drawn >= shown.length;
  }

  function refresh() {
    shown = rows.filter((row) => fits(row, fields));
    const sorted = columns[Math.abs(order) - 1];
    if (sorted) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      shown.sort((first, second) => {
        const [a, b] = [sorted.value(first), sorted.value(second)];
        if (a === null || b === null) return (a === null) - (b === null);
        return Math.sign(order) * (typeof a === "number" ? a - b : compare(a, b));
      });
    }
    columns.forEach((column, at) => (head.children[at].ariaSort = column !== sorted ? null : order > 0 ? "ascending" : "descending"));
    extent.textContent = `${shown.length.toLocaleString("en")} of ${counted(rows.length, "question")}`;
    open = new Set(shown.map((row) => row.key).filter((one) => open.has(one)));
    body.replaceChildren();
    drawn = 0;
    showUpTo(Math.max(PAGE, shown.findLastIndex((row) => open.has(row.key)) + 1));
    address.write(state());
  }

  function state() {
    const chosen = [...Object.entries(fields).map(([name, field]) => [name, field.value]), ["sort", order]];
    return new URLSearchParams([...chosen.filter(([, value]) => value), ...[...open].map((one) => ["open", one])]);
  }

  function restore(wanted) {
    for (const [name, field] of Object.entries(fields)) {
      const value = wanted.get(name) ?? "";
      field.value = value;
      // A value that no question has must list none, not all.
      if (field.value !== value && field.options) field.add(new Option(value, value, false, true));
      field.hidden &&= !value;
    }
    [order, open] = [Number(wanted.get("sort")) || 0, new Set(wanted.getAll("open"))];
    refresh();
  }

  function follow() {
    const wanted = address.read();
    if (!wanted.size) return address.write(state()); // a link to a section leaves the table as it is
    restore(wanted);
    const section = address.section();
    ((section === "questions" && body.querySelector("[aria-expanded=true]")) || document.getElementById(section))?.scrollIntoView();
  }

  // `order` is the sorted column's number, negative if it descends.
  let [shown, drawn, order, open] = [rows, 0, 0, new Set()];
  const [columns, address] = [columnsOf(names, metric, rows), addressOf(el)];
  el.replaceChildren();
  const controls = add(el, "div", "controls");
  const fields = addFilters(controls, rows, names.length > 1);
  const extent = Object.assign(add(controls, "span", "muted"), { role: "status" });
  controls.addEventListener("input", refresh);

  const table = add(add(el, "div", "scroll"), "table", "wide kga-stacked kga-questions");
  const head = add(add(table, "thead"), "tr");
  columns.forEach(({ title, style }, at) => {
    add(add(head, "th", style), "button", "link", title).addEventListener("click", () => {
      order = order === at + 1 ? -order : at + 1;
      refresh();
    });
  });
  const body = add(table, "tbody");
  const more = add(el, "button", "action", "Show more");
  more.addEventListener("click", () => showUpTo(drawn + PAGE));
  if (address.read().size) {
    restore(address.read());
    addEventListener("load", follow); // once the page has its full height
  } else refresh();
  address.watch(follow);

  // The list of causes is another section, and in a notebook another cell, among other reports'.
  document.addEventListener("click", ({ target }) => {
    const link = target.closest?.(`[data-report="${key}"] [data-cause]`);
    if (!link || !el.isConnected || !(el.closest(".jp-Notebook") ?? document).contains(link)) return;
    restore(new URLSearchParams({ cause: link.dataset.cause, run: (names.length > 1 && link.dataset.run) || "" }));
    el.scrollIntoView({ behavior: "smooth" });
  });
}
