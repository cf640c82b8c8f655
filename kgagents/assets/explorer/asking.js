// The conversation and the SPARQL box. Follows viewer.js and results.js.
const percent = (share) => (share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);

function drawAnswer(el, answer, app, become) {
  el.replaceChildren();
  if (answer.reading) {
    const line = add(el, "div");
    add(line, "span", "caption", "Read as ");
    line.append(answer.reading);
    if (answer.confidence !== null) {
      add(line, "span", `badge kga-${answer.confidence < 0.5 ? "unsure" : "sure"}`, `confidence ${percent(answer.confidence)}`);
    }
  }
  if (!answer.sparql) add(el, "div", "verdict", "No answer");
  if (answer.text) add(el, "div", "prose", answer.text);
  if (answer.sparql) {
    const tools = drawResult(el, answer, app);
    addButton(tools, "Edit SPARQL", () => app.edit(answer.sparql));
    if (answer.canConfirm) {
      const confirm = addButton(tools, "Confirm", app.guarded(el, async () => {
        await app.call("confirm", answer.entry);
        Object.assign(confirm, { textContent: "Confirmed ✓", ariaDisabled: "true" });
      }));
      confirm.title = "Teach the planner that this is right";
    }
  }
  if (answer.alternatives.length) add(el, "div", "caption", "Did you mean");
  answer.alternatives.forEach(({ reading, confidence }, at) => {
    const line = add(el, "div");
    addButton(line, reading ?? "The model's best attempt", app.guarded(el, async () => become(await app.call("choose", answer.entry, at))), "link");
    if (confidence !== null) add(line, "span", "muted", ` ${percent(confidence)}`);
  });
}

function drawConversation(el, models, app) {
  const [turns, offers, form] = [add(el, "div", "turns"), add(el, "div", "controls"), add(el, "form", "controls kga-composer")];
  turns.ariaLive = "polite";
  const box = Object.assign(add(form, "input"), { type: "text", placeholder: "Ask a question", ariaLabel: "Question" });
  const choice = Object.assign(add(form, "select"), { ariaLabel: "Who answers", hidden: !models.length });
  choice.append(...models.map((model) => new Option(model, model)), new Option("Planner, no model", ""));
  const submit = add(form, "button", "action kga-primary", "Ask");
  const follow = Object.assign(addButton(form, "Follow up", () => ask(last)), { hidden: true, title: "Build on the last answer (Shift+Enter)" });
  const stop = Object.assign(addButton(form, "Stop", () => abandon()), { hidden: true });
  let [last, abandon] = [null, null];

  async function ask(after, question = box.value.trim()) {
    if (!question || abandon) return;
    const turn = add(turns, "div", "turn");
    add(turn, "div", "asked", (after === null ? "" : "↳ ") + question);
    const [shown, details] = [add(turn, "div"), Object.assign(add(turn, "details", "part"), { open: true })];
    add(details, "summary", "", "Steps");
    const [viewer, steps] = [add(details, "div", "live"), []];
    const scroll = () => (turns.scrollTop = turn.offsetTop - turns.offsetTop);
    const run = app.follow((step, writing) => draw(viewer, (step && steps.push(step), steps), writing));
    const become = (answer) => {
      drawAnswer(shown, answer, app, become);
      if (answer.sparql) last = answer.canFollow ? answer.entry : null;
      follow.hidden = last === null;
    };
    box.value = "";
    [offers.hidden, submit.hidden, follow.hidden, stop.hidden] = [true, true, true, false];
    scroll();
    try {
      const stopped = new Promise((_, reject) => (abandon = () => (app.call("stop"), reject(new Error("Stopped.")))));
      become(await Promise.race([app.call("ask", question, choice.value, after, run), stopped]));
      details.open = false;
    } catch (error) {
      add(shown, "div", "problem", error.message).role = "alert";
      box.value ||= question;
    }
    app.unfollow(run);
    viewer.classList.remove("kga-live");
    [abandon, submit.hidden, follow.hidden, stop.hidden] = [null, false, last === null, true];
    if (el.contains(document.activeElement) || document.activeElement === document.body) box.focus({ preventScroll: true });
    scroll();
  }

  form.addEventListener("submit", (event) => (event.preventDefault(), ask(null)));
  // JupyterLab keeps Enter from submitting a form.
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) (event.preventDefault(), ask(event.shiftKey ? last : null));
  });
  const waiting = add(offers, "span", "muted", "Preparing the graph…");
  app.guarded(offers, async () => {
    const questions = await app.call("suggest").finally(() => waiting.remove());
    for (const question of questions) addButton(offers, question, () => ask(null, question));
  })();
}

// Returns the function that puts a query in the box.
function drawEditor(el, app) {
  const box = Object.assign(add(el, "textarea"), { rows: 9, spellcheck: false, ariaLabel: "SPARQL", value: "SELECT * WHERE {\n  ?subject ?property ?value .\n}\nLIMIT 100" });
  const tools = add(el, "div", "controls");
  const shown = add(el, "div");
  const run = app.guarded(shown, async () => {
    shown.replaceChildren();
    const waiting = add(shown, "div", "muted", "Running…");
    const result = await app.call("query", box.value).finally(() => waiting.remove());
    shown.replaceChildren();
    drawResult(shown, result, app);
  });
  addButton(tools, "Run", run, "action kga-primary");
  add(tools, "span", "muted", "Ctrl+Enter runs it. Known prefixes need no declaration.");
  box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && (event.preventDefault(), run()));
  return (sparql) => ((box.value = sparql), box.focus());
}
