// The parts that only the explorer has: its side list, its tabs and its SPARQL box. Follows results.js.
function drawSide(el, classes, app) {
  const KINDS = { entities: "", classes: "class", properties: "property", literals: "value of" };
  const box = Object.assign(add(el, "input"), { type: "search", placeholder: "Search the graph", ariaLabel: "Search the graph" });
  const caption = Object.assign(add(el, "div", "caption"), { role: "status" });
  const list = add(el, "div", "list");

  function show(title, items) {
    caption.textContent = title;
    list.replaceChildren();
    items.forEach(({ text, note, act }, at) => {
      const button = Object.assign(addButton(list, "", act, "item"), { tabIndex: at ? -1 : 0, title: text });
      add(button, "span", "", text);
      add(button, "span", "muted", note);
    });
  }
  const showClasses = () => show(classes.length ? "Classes" : "No classes: search by name", classes.map(({ text, iri, size }) =>
    ({ text, note: figure(size), act: () => app.open({ term: ["iri", iri] }) })));

  // One search at a time; whatever was typed meanwhile is searched next.
  let [isSearching, text] = [false, ""];
  box.addEventListener("input", guarded(el, async () => {
    if (isSearching) return;
    isSearching = true;
    try {
      while (text !== box.value) {
        text = box.value;
        const hits = text.trim() ? await app.call("search", text) : null;
        if (!hits) showClasses();
        else show(hits.length ? "Matches" : "Nothing matches", hits.map(({ term, label, kind, about }) =>
          ({ text: label, note: `${KINDS[kind]} ${about}`, act: () => app.open({ term, isClass: kind === "classes" }) })));
      }
    } finally {
      isSearching = false;
    }
  }));
  el.addEventListener("keydown", (event) => {
    const stops = [box, ...list.children];
    if (event.key === "Enter" && event.target === box) stops[1]?.click();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) (event.preventDefault(), stops[stops.indexOf(event.target) + step]?.focus());
  });
  showClasses();
}

function drawTabs(el, titles) {
  const bar = Object.assign(add(el, "div", "tabs"), { role: "tablist" });
  const select = (chosen) => titles.forEach((title, at) => {
    Object.assign(tabs[at], { ariaSelected: String(title === chosen), tabIndex: title === chosen ? 0 : -1 });
    panes[title].hidden = title !== chosen;
  });
  const tabs = titles.map((title) => Object.assign(addButton(bar, title, () => select(title), "tab"), { role: "tab" }));
  const panes = Object.fromEntries(titles.map((title) => [title, Object.assign(add(el, "div", "pane"), { role: "tabpanel", ariaLabel: title })]));
  bar.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const tab = step && tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
    if (tab) (tab.click(), tab.focus());
  });
  select(titles[0]);
  return { panes, select };
}

// Returns the function that puts a query in the box.
function drawEditor(el, app) {
  const box = Object.assign(add(el, "textarea"), { rows: 9, spellcheck: false, ariaLabel: "SPARQL", value: "SELECT * WHERE {\n  ?subject ?property ?value .\n}\nLIMIT 100" });
  const tools = add(el, "div", "controls");
  const shown = add(el, "div");
  const run = guarded(shown, async () => {
    const sparql = box.value;
    shown.replaceChildren();
    const waiting = add(shown, "div", "muted", "Running…");
    const result = await app.call("query", sparql).finally(() => waiting.remove());
    shown.replaceChildren();
    drawResult(shown, result, app);
    addSparql(addPart(shown, "SPARQL"), sparql);
  });
  addButton(tools, "Run", run, "action kga-primary");
  add(tools, "span", "muted", "Ctrl+Enter runs it. Known prefixes need no declaration.");
  box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && (event.preventDefault(), run()));
  return { shown, fill: (sparql) => ((box.value = sparql), box.focus()) };
}
