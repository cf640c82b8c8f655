// The explorer's frame, and its line to the kernel. Follows the other scripts of this folder.
function connect(model) {
  const [waiting, runs] = [new Map(), new Map()];
  // Several views may share one widget, and each sees every reply.
  let next = Math.floor(Math.random() * 2 ** 40);
  const receive = ({ id, run, step, writing, value, error }) => {
    if (step || writing) return runs.get(run)?.(step, writing);
    const [resolve, reject] = waiting.get(id) ?? [];
    waiting.delete(id);
    if (error) reject?.(new Error(error));
    else resolve?.(value);
  };
  model.on("msg:custom", receive);
  return {
    call: (name, ...given) => new Promise((...ends) => {
      waiting.set(++next, ends);
      model.send({ id: next, name, arguments: given });
    }),
    follow: (listener) => (runs.set(++next, listener), next),
    unfollow: (run) => runs.delete(run),
    close: () => model.off("msg:custom", receive),
    guarded: (place, act) => async (...given) => {
      place.querySelector(":scope > .kga-problem")?.remove();
      try {
        await act(...given);
      } catch (error) {
        add(place, "div", "problem", error.message).role = "alert";
      }
    },
  };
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

async function drawExplorer(el, app) {
  const waiting = add(el, "div", "muted", "Opening…");
  const { overview, classes, models } = await app.call("start").finally(() => waiting.remove());
  const [side, main] = [add(el, "div", "aside"), add(el, "div", "main")];
  const { panes, select } = drawTabs(main, ["Ask", "Browse", "SPARQL"]);
  const [classIris, visited] = [new Set(classes.map(({ iri }) => iri)), []];
  const way = add(panes.Browse, "div", "controls");
  const page = add(panes.Browse, "div");

  const visit = app.guarded(page, async () => {
    const [term, index] = visited.at(-1) ?? [];
    const isClass = term && (index === "classes" || classIris.has(term[1]));
    const content = term && (await (isClass ? app.call("shape", term[1]) : app.call("entity", term)));
    if (visited.at(-1)?.[0] !== term) return;
    way.hidden = !term;
    page.replaceChildren();
    // The overview comes from our own templates, which escape all that is from the graph.
    if (term) (isClass ? drawClass : drawEntity)(page, content, app);
    else page.innerHTML = overview;
    panes.Browse.scrollTop = 0;
    if (term && !side.contains(document.activeElement)) way.firstChild.focus({ preventScroll: true });
  });
  addButton(way, "Back", () => (visited.pop(), visit()));
  addButton(way, "Overview", () => ((visited.length = 0), visit()));
  app.open = (term, index) => (select("Browse"), visited.push([term, index]), visit());
  const fill = drawEditor(panes.SPARQL, app);
  app.edit = (sparql) => (select("SPARQL"), fill(sparql));
  drawSide(side, classes, app);
  drawConversation(panes.Ask, models, app);
  visit();
}

export default {
  render({ model, el }) {
    const app = connect(model);
    const frame = add(el, "div", "explorer");
    frame.classList.add("kga", "tex2jax_ignore", "mathjax_ignore");
    frame.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes Enter and the arrow keys
    frame.addEventListener("keydown", (event) => event.key !== "Escape" && event.stopPropagation());
    app.guarded(frame, drawExplorer)(frame, app);
    return app.close;
  },
};
