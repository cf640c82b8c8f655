// The turns of a conversation and the box below them. Follows viewer.js and answers.js.
// A turn is plain data, which can be shared. `app.ask(turn, after, signal, onStep)` gives its view and steps.
const QUESTIONS = { input: "question", verb: "Ask", hint: "Ask a question" };

// Returns what a follow-up needs to know of a turn, if there is something to build on.
function exchangeOf({ question, view, picked }) {
  const shown = view?.readings?.[picked];
  if (shown?.sparql && shown.canFollow) return { question, sparql: shown.sparql, text: shown.text };
  if (view?.sources?.length) return { question, sparql: view.sources[0].sparql, text: view.prose };
}

function drawConversation(el, app) {
  const [list, offers, form] = [add(el, "div", "turns"), add(el, "div", "controls"), add(el, "form", "composer")];
  const [options, row] = [add(form, "div", "controls"), add(form, "div", "controls")];
  const box = Object.assign(add(row, "textarea"), { ariaLabel: "Question" });
  const model = Object.assign(add(row, "select"), { ariaLabel: "Who answers" });
  const submit = add(row, "button", "action kga-primary");
  const anew = Object.assign(addButton(row, "Ask as new", () => send(null)), { title: "Leave the earlier questions out" });
  const stop = addButton(row, "Stop", () => running.abort(new Error("Stopped.")));
  const turns = [];
  let [task, base, running] = [QUESTIONS, null, null];
  list.ariaLive = "polite";

  const isQuestion = () => task.input === "question";
  const followed = () => (isQuestion() && base && exchangeOf(base) ? base : null);
  function settle() {
    Object.assign(box, { rows: isQuestion() ? 1 : 6, placeholder: followed() ? "Follow up, or ask something else" : task.hint });
    Object.assign(submit, { textContent: task.verb, hidden: Boolean(running) });
    [anew.hidden, stop.hidden] = [Boolean(running) || !followed(), !running];
  }

  function addTurn(turn) {
    const place = add(list, "div", "turn");
    const [asked, shown, steps] = [add(place, "div", "asked"), add(place, "div"), addPart(place, "Steps")];
    const [arrow, viewer] = [add(asked, "span", "", turn.follows ? "↳ " : ""), add(steps, "div")];
    const scroll = () => (list.scrollTop = place.offsetTop - list.offsetTop);
    addLongText(asked, turn.question, 300);
    offers.hidden = true;
    scroll();
    function finish() {
      arrow.textContent = turn.follows ? "↳ " : "";
      drawOutput(shown, turn, app, () => ((base = turn), settle(), app.picked?.(turn)));
      draw(viewer, turn.steps);
      turns.push(turn);
      if (exchangeOf(turn) || !turn.follows) base = turn;
      steps.open = false;
      settle();
      scroll();
    }
    return { shown, steps, viewer, finish };
  }

  async function ask(question, after) {
    const earlier = after ? [...after.earlier, exchangeOf(after)] : [];
    const turn = { question, model: model.value, follows: Boolean(after), earlier, picked: 0, steps: [] };
    const { shown, steps, viewer, finish } = addTurn(turn);
    const { signal } = (running = new AbortController());
    const stopped = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const onStep = (step, writing) => signal.aborted || draw(viewer, (step && turn.steps.push(step), turn.steps), writing);
    [steps.open, viewer.className] = [true, "kga-live"];
    settle();
    try {
      Object.assign(turn, await Promise.race([stopped, app.ask(turn, after, signal, onStep)]));
      if (turn.view.standsAlone) Object.assign(turn, { follows: false, earlier: [] });
      finish();
    } catch (error) {
      addProblem(shown, error.message);
      box.value ||= question;
    }
    viewer.classList.remove("kga-live");
    running = null;
    settle();
    if (form.contains(document.activeElement) || document.activeElement === document.body) box.focus({ preventScroll: true });
  }

  // The box is emptied now and never later, since by then it may hold the next question.
  function send(after) {
    const text = isQuestion() ? box.value.trim() : box.value;
    if (running || !text.trim()) return;
    if (isQuestion()) box.value = "";
    ask(text, after);
  }

  form.addEventListener("submit", (event) => (event.preventDefault(), send(followed())));
  box.addEventListener("keydown", (event) => {
    const sends = event.key === "Enter" && !event.isComposing && (isQuestion() || event.ctrlKey || event.metaKey);
    if (sends) (event.preventDefault(), send(followed()));
  });
  settle();
  return {
    list, form, options, row, box, model, offers, turns,
    setTask: (chosen) => ((task = chosen), settle()),
    show: (turn) => addTurn(Object.assign(turn, { picked: turn.picked ?? 0, earlier: turn.earlier ?? [] })).finish(),
    suggest: (question) => addButton(offers, question, () => running || ask(question, null)),
    offerModels(names, chosen) {
      model.replaceChildren(...names.map((name) => new Option(name, name)), new Option("Planner, no model", ""));
      Object.assign(model, { value: chosen ?? "", hidden: !names.length });
    },
  };
}
