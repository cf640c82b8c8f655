// The blind comparison widget. Follows elements.js and sides.js.
function drawBallot(el, { position, total, done, question, sides, chosen, problem }, send) {
  const button = (parent, text, act) => {
    const made = add(parent, "button", "action", text);
    made.addEventListener("click", act);
    return made;
  };
  const focused = el.contains(document.activeElement) && document.activeElement.textContent;
  el.replaceChildren();
  const head = add(el, "div", "controls");
  const moves = [["Previous", -1], ["Next", 1]].map(([text, step]) =>
    button(head, text, () => send({ position: position + step })));
  const state = done === total ? "All are judged: see .tally" : `${done} judged`;
  add(head, "span", "muted", `Question ${position + 1} of ${total} · ${state}`).role = "status";
  const lead = Object.assign(add(el, "p", "lead", question), { tabIndex: -1 });
  if (problem) add(el, "div", "problem", problem);

  const choices = add(el, "div", "controls");
  const columns = add(el, "div", "sides");
  // The second click of a double click lands on the next question, which nobody has read yet.
  const decide = (event, marks) => (event.detail < 2 ? send({ position, chosen: marks }) : lead.focus());
  const choice = (text, marks) => {
    const made = button(choices, text, (event) => decide(event, marks));
    made.ariaPressed = String(String(chosen) === String(marks));
    return made;
  };
  const letter = (at) => String.fromCharCode(65 + at);
  const ticks = sides.map((side, at) => {
    choice(`${letter(at)} is best`, sides.map((_, other) => other === at));
    const caption = addSide(columns, letter(at), side).firstChild;
    if (sides.length < 3) return null;
    const tick = add(caption, "input");
    return Object.assign(tick, { type: "checkbox", checked: chosen?.[at], ariaLabel: `Tick ${letter(at)}` });
  });
  choice("Equally good", sides.map(() => true));
  choice("None is right", sides.map(() => false));
  if (sides.length > 2) {
    button(choices, "The ticked are best", (event) => decide(event, ticks.map((tick) => tick.checked)));
  }
  if (chosen) button(choices, "Clear my verdict", (event) => decide(event, null));
  // For the same reason the focus never lands on a verdict, where a second Enter would give it.
  if (focused) (moves.find((move) => move.textContent === focused) ?? lead).focus({ preventScroll: true });
}

export default {
  render({ model, el }) {
    const view = el.appendChild(document.createElement("div"));
    view.className = "kga kga-report tex2jax_ignore mathjax_ignore";
    keepKeys(view);
    const redraw = () => drawBallot(view, model.get("_shown"), (message) => model.send(message));
    model.on("change:_shown", redraw);
    redraw();
    return () => model.off("change:_shown", redraw);
  },
};
