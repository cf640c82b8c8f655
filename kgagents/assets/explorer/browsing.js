// The side list of classes or hits, and the pages of classes and entities. Follows results.js.
function addCells(parent, cells, app, limit = 12) {
  const list = add(parent, "span", "cells");
  const show = (some) => some.forEach((cell) => addCell(add(list, "span"), cell, app));
  show(cells.slice(0, limit));
  if (cells.length <= limit) return;
  parent.append(" ");
  const more = addButton(parent, `and ${cells.length - limit} more`, () => (show(cells.slice(limit)), more.remove()), "link");
}

function drawEntity(el, page, app) {
  add(el, "div", "heading", page.title.text);
  add(el, "div", "muted", page.title.term ? page.title.term[1] : "The things that have this value");
  drawNeighbourhood(add(el, "div"), page, app);
  const body = add(add(add(el, "div", "scroll"), "table", "facts"), "tbody");
  for (const { incoming, property, values } of page.links) {
    const line = add(body, "tr");
    add(line, "th", "", incoming ? `← ${property.text} of` : property.text).title = property.term[1];
    addCells(add(line, "td"), values, app);
  }
  if (!page.links.length) add(el, "div", "prose", "No triple has this as its subject or value.");
  if (page.isCut) add(el, "div", "muted", "Only the first 300 triples in each direction are shown.");
}

function drawClass(el, page, app) {
  add(el, "div", "heading", page.title.text);
  add(el, "div", "muted", `${page.atLeast ? "At least " : ""}${counted(page.size, "instance")} · ${page.title.term[1]}`);
  for (const [title, cells] of [["Subclasses", page.subclasses], ["Instances", page.instances]]) {
    if (cells.length) (add(el, "div", "caption", title), addCells(add(el, "div"), cells, app));
  }
  const table = add(add(el, "div", "scroll"), "table", "shape");
  const head = add(add(table, "thead"), "tr");
  for (const title of ["property", "targets", "coverage", "samples"]) add(head, "th", "", title);
  const body = add(table, "tbody");
  for (const link of page.links) {
    const line = add(body, "tr");
    add(line, "td", "", `${link.incoming ? "←" : "→"} ${link.property.text}`).title = link.property.term[1];
    addCells(add(line, "td"), [...link.classes, ...link.datatypes.map((text) => ({ text }))], app);
    const coverage = add(line, "td");
    add(add(coverage, "span", "share"), "span").style.width = `${100 * link.coverage}%`;
    coverage.append(` ${Math.round(100 * link.coverage)}%`);
    addCells(add(line, "td", "samples"), link.samples, app);
  }
}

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
    ({ text, note: figure(size), act: () => app.open(["iri", iri]) })));

  // One search at a time; whatever was typed meanwhile is searched next.
  let isSearching = false;
  box.addEventListener("input", app.guarded(el, async () => {
    if (isSearching) return;
    isSearching = true;
    try {
      for (let text = null; text !== box.value; ) {
        text = box.value;
        const hits = text.trim() ? await app.call("search", text) : null;
        if (!hits) showClasses();
        else show(hits.length ? "Matches" : "Nothing matches", hits.map(({ term, label, kind, about }) =>
          ({ text: label, note: `${KINDS[kind]} ${about}`, act: () => app.open(term, kind) })));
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
