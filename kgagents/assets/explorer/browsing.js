// The pages of classes and entities. Follows neighbourhood.js.
function addCells(parent, cells, app, limit = 12) {
  const list = add(parent, "span", "cells");
  const show = (some) => some.forEach((cell) => addCell(add(list, "span"), cell, app));
  show(cells.slice(0, limit));
  if (cells.length <= limit) return;
  parent.append(" ");
  const more = addButton(parent, `and ${cells.length - limit} more`, () => (show(cells.slice(limit)), more.remove()), "link");
}

function drawEntity(el, page, app) {
  const [kind, name] = page.title.term ?? ["literal"];
  addLongText(add(el, "div", "heading"), page.title.text);
  add(el, "div", "muted", { iri: name, blank: "A blank node", literal: "The things that have this value" }[kind]);
  drawNeighbourhood(add(el, "div"), page, app);
  const body = add(add(add(el, "div", "scroll"), "table", "facts"), "tbody");
  for (const { node, incoming, property, values } of page.links) {
    const line = add(body, "tr");
    add(line, "th", "", (node ? `Node ${node}: ` : "") + (incoming ? `← ${property.text} of` : property.text)).title = property.term[1];
    addCells(add(line, "td"), values, app);
  }
  if (!page.links.length) add(el, "div", "prose", "No triple has this as its subject or value.");
  for (const note of page.notes) add(el, "div", "muted", note);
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

// Shows one page at a time, with a way back. `drawHome` draws what comes before the first, if anything.
function drawBrowser(el, drawHome) {
  const [way, page, visited] = [add(el, "div", "controls"), add(el, "div"), []];
  const show = guarded(page, async () => {
    const place = visited.at(-1);
    [way.hidden, back.hidden] = [!place, !drawHome && visited.length < 2];
    const hadFocus = el.contains(document.activeElement);
    page.replaceChildren();
    if (!place) return drawHome?.(page);
    const { app, cell } = place;
    const waiting = add(page, "div", "muted", "Opening…");
    const content = await app.call("open", cell.term, cell.route ?? null, Boolean(cell.isClass)).finally(() => waiting.remove());
    if (visited.at(-1) !== place) return;
    (content.isClass ? drawClass : drawEntity)(page, content, app);
    el.scrollTop = 0;
    if (hadFocus && !back.hidden) back.focus({ preventScroll: true });
  });
  const clear = () => ((visited.length = 0), show());
  const back = addButton(way, "Back", () => (visited.pop(), show()));
  if (drawHome) addButton(way, "Overview", clear);
  show();
  return { page, visited, clear, visit: (app, cell) => (visited.push({ app, cell }), show()) };
}
