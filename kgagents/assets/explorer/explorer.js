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
    ask({ question, model: name }, after, signal, onStep) {
      const run = ++next;
      runs.set(run, onStep);
      signal.addEventListener("abort", () => this.call("stop", run));
      const asked = this.call("ask", question, name, after && [after.view.entry, after.picked], run);
      return asked.then((view) => ({ view })).finally(() => runs.delete(run));
    },
    close: () => model.off("msg:custom", receive),
  };
}

// Returns the HTML of what some parts show, without the controls. It reads well without styles too.
function copyOf(parts) {
  const copy = document.createElement("div");
  for (const part of parts) add(copy, "div", "turn").append(part.cloneNode(true));
  const each = (selector, act) => copy.querySelectorAll(selector).forEach(act);
  each(".kga-rows[hidden]", (rows) => Object.assign(rows, { hidden: false, className: "kga-undrawn" }));
  each("[hidden], .kga-action, .kga-head button, style", (node) => node.remove());
  each(".kga-step", (step) => step.replaceWith(Object.assign(document.createElement("div"), {
    textContent: [...step.querySelectorAll(".kga-title, .kga-gist")].map((one) => one.textContent).join(": "),
  })));
  each(".kga-live", (viewer) => viewer.classList.remove("kga-live"));
  each("button", (button) => button.replaceWith(button.textContent));
  each(":not(.kga-drawn) > svg", (picture) => {
    const cover = Object.assign(document.createElement("div"), { className: "kga-drawn", style: "display: none" });
    picture.replaceWith(cover);
    cover.append(picture);
  });
  return copy.innerHTML;
}

async function drawExplorer(el, app, model) {
  const waiting = add(el, "div", "muted", "Waiting for the kernel…");
  const { overview, classes, models } = await app.call("start").finally(() => (waiting.remove(), replaceCopy(el.parentNode, model)));
  el.classList.add("kga-explorer");
  const [side, main] = [add(el, "div", "aside"), add(el, "div", "main")];
  const { panes, select } = drawTabs(main, ["Ask", "Browse", "SPARQL"]);
  // The overview comes from our own templates, which escape all that is from the graph.
  const browser = drawBrowser(panes.Browse, (page) => (page.innerHTML = overview));
  const editor = drawEditor(panes.SPARQL, app);
  Object.assign(app, {
    on: () => app,
    open: (cell) => (select("Browse"), browser.visit(app, cell)),
    edit: (sparql) => (select("SPARQL"), editor.fill(sparql)),
    picked: (turn) => app.call("pick", turn.view.entry, turn.picked),
  });
  drawSide(side, classes, app);
  const { list, offers, offerModels, suggest } = drawConversation(panes.Ask, app);
  offerModels(models, models[0]);

  let timer = null;
  function keep() {
    const isBrowsed = browser.visited.length || !panes.Browse.hidden;
    const parts = [list, isBrowsed && browser.page, editor.shown].filter((part) => part?.firstChild);
    timer = null;
    if (parts.length) model.send({ screen: copyOf(parts) });
  }
  new MutationObserver(() => (timer ??= setTimeout(keep, 300)))
    .observe(main, { childList: true, subtree: true, attributeFilter: ["hidden", "open"] });

  const preparing = add(offers, "span", "muted", "Preparing the graph…");
  await guarded(offers, async () => (await app.call("suggest").finally(() => preparing.remove())).forEach(suggest))();
}

export default {
  render({ model, el }) {
    const app = connect(model);
    const frame = add(el, "div", "views");
    frame.classList.add("kga", "tex2jax_ignore", "mathjax_ignore");
    keepKeys(frame);
    frame.addEventListener("keydown", (event) => event.key === "Escape" || isSaving(event) || event.stopPropagation());
    guarded(frame, drawExplorer)(frame, app, model);
    return app.close;
  },
};
