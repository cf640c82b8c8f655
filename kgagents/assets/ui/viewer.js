// The trace viewer, after elements.js. Call it again with a longer list of steps to append the new
// ones: what is already drawn is left alone, so open steps, focus and selection survive.
// `writing` tells how far a model has got with the step that is under way.
function draw(el, steps, writing) {
  function addDetails(body, step) {
    const { arguments: given, reasoning, findings, table } = step.data ?? {};
    const section = (title) => (add(body, "div", "caption", title), body);
    const pairs = Object.entries(given ?? {}).filter(([, value]) => value !== step.sparql);
    if (step.error) add(body, "div", "problem", step.error);
    if (reasoning) add(section("Reasoning"), "div", "prose", reasoning);
    if (pairs.length) addTable(section("Arguments"), [], pairs);
    if (step.sparql) addSparql(body, step.sparql);
    // Prose reads best as prose; tools and prompts hold text laid out in columns.
    const isLaidOut = ["tool", "query", "system", "brief", "candidates"].includes(step.kind);
    if (step.text) add(body, isLaidOut ? "pre" : "div", isLaidOut ? "text" : "prose", step.text);
    if (table) addTable(body, table.columns ?? [], table.rows ?? []);
    if (findings?.length) {
      const list = add(section("Findings"), "ul", "findings");
      for (const finding of findings) add(list, "li", "", asText(finding));
    }
    if (step.usage) {
      const [read, cached, written] = ["input", "cached", "output"].map((kind) =>
        step.usage[`${kind}_tokens`].toLocaleString("en"));
      add(body, "div", "muted", `Tokens: ${read} in (${cached} cached), ${written} out`);
    }
    if (!body.firstChild) add(body, "div", "muted", "Nothing more was recorded.");
  }

  function gist(step) {
    const given = Object.values(step.data?.arguments ?? {}).map(asText).join(", ");
    const text = step.error || given || step.text || step.data?.reasoning || step.sparql || "";
    return text.replace(/PREFIX\s+\S*:\s*<\S*>\s*/gi, "").trim().slice(0, 200);
  }

  function addStep(list, step) {
    const details = add(add(list, "li"), "details", "step");
    details.dataset.kind = step.error ? "error" : step.kind;
    const summary = add(details, "summary");
    add(summary, "span", "kind", step.kind);
    add(summary, "span", "title", step.title);
    add(summary, "span", "gist", (step.error ? "Error: " : "") + gist(step));
    const findings = step.data?.findings?.length;
    if (findings) add(summary, "span", "flag", counted(findings, "finding"));
    if (tokens(step)) add(summary, "span", "tokens", counted(tokens(step), "token"));
    add(summary, "span", "time", step.seconds ? duration(step.seconds) : "");
    // Bodies are built on first opening, so that long traces and large reports open quickly.
    const fill = () => addDetails(add(details, "div", "body"), step);
    details.addEventListener("toggle", fill, { once: true });
  }

  function totals() {
    const sum = (measure) => steps.reduce((total, step) => total + measure(step), 0);
    const calls = sum((step) => ["model", "feedback"].includes(step.kind));
    const errors = sum((step) => Boolean(step.error));
    return [
      counted(steps.length, "step"),
      sum((step) => step.seconds) && duration(sum((step) => step.seconds)),
      calls && counted(calls, "model call"),
      sum(tokens) && counted(sum(tokens), "token"),
      errors && counted(errors, "error"),
    ].filter(Boolean).join(" · ");
  }

  function start() {
    el.replaceChildren();
    el.classList.add("kga", "kga-trace", "tex2jax_ignore", "mathjax_ignore");
    keepKeys(el);
    const head = add(el, "div", "head");
    const view = { drawn: [], totals: add(head, "span", "totals"), list: add(el, "ol") };
    const toggle = add(head, "button", "", "Expand all");
    toggle.type = "button";
    toggle.addEventListener("click", () => {
      const open = toggle.textContent === "Expand all";
      for (const step of view.list.querySelectorAll("details")) step.open = open;
      toggle.textContent = open ? "Collapse all" : "Expand all";
    });
    view.list.addEventListener("keydown", (event) => {
      const rows = [...view.list.querySelectorAll("summary")];
      const at = rows.indexOf(event.target);
      const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
      if (at < 0 || to === undefined) return;
      event.preventDefault();
      rows[to]?.focus();
    });
    return view;
  }

  const keys = steps.map((step) => JSON.stringify(step));
  const continues = (view) =>
    view?.list.parentNode === el && view.drawn.every((key, position) => key === keys[position]);
  if (!continues(el.kgaView)) el.kgaView = start();
  for (const step of steps.slice(el.kgaView.drawn.length)) addStep(el.kgaView.list, step);
  el.kgaView.drawn = keys;
  if (!writing?.characters) delete el.dataset.writing;
  else el.dataset.writing = `Writing, ${counted(writing.characters, "character")}: ${writing.characters > 60 ? "…" : ""}${writing.latest}`;
  el.kgaView.totals.textContent = totals();
}
