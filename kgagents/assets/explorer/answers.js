// What a turn gave: an answer with its other readings, prose with its sources, or links. Follows results.js.
const percent = (share) => (share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);
const fetched = async (reading, app) => reading.query && (reading.result ??= await app.call("result", reading.query));

function addPart(parent, title) {
  const part = add(parent, "details", "part");
  add(part, "summary", "", title);
  return part;
}

// Returns the row of buttons, if there is a result.
function drawReading(el, shown, app) {
  if (shown.reading) {
    const line = add(el, "div");
    add(line, "span", "caption", "Read as ");
    line.append(shown.reading);
    if (typeof shown.confidence === "number") {
      add(line, "span", `badge kga-${shown.confidence < 0.5 ? "unsure" : "sure"}`, `confidence ${percent(shown.confidence)}`);
    }
  }
  if (!shown.sparql) add(el, "div", "verdict", "No answer");
  if (shown.text) add(el, "div", "prose", shown.text);
  if (!shown.sparql) return;
  if (shown.endpoints?.length) add(el, "div", "muted", `From ${shown.endpoints.join(", ")}`);
  const tools = drawResult(el, shown, app);
  if (app.edit) addButton(tools, "Edit SPARQL", () => app.edit(shown.sparql));
  addSparql(addPart(el, "SPARQL"), shown.sparql);
  return tools;
}

function addConfirm(tools, el, turn, app) {
  const note = () => (turn.confirmed === turn.picked ? ["Undo", "Confirmed ✓"] : ["Confirm", ""]);
  const button = addButton(tools, note()[0], guarded(el, async () => {
    if (button.ariaDisabled === "true") return;
    const wanted = turn.confirmed === turn.picked ? null : turn.picked;
    button.ariaDisabled = "true";
    await app.call("confirm", turn.view.entry, wanted).finally(() => (button.ariaDisabled = "false"));
    turn.confirmed = wanted;
    [button.textContent, status.textContent] = note();
  }));
  const status = Object.assign(add(tools, "span", "muted", note()[1]), { role: "status" });
  button.title = "Teach the planner that this is right, or take that back";
}

function drawReadings(el, turn, app, onPick) {
  const { readings } = turn.view;
  el.replaceChildren();
  const tools = drawReading(el, readings[turn.picked], app);
  if (tools && readings[turn.picked].canConfirm) addConfirm(tools, el, turn, app);
  if (readings.length > 1) add(el, "div", "caption", "Did you mean");
  readings.forEach((other, at) => {
    if (at === turn.picked) return;
    const line = add(el, "div", "other");
    const title = other.reading ?? (other.sparql ? "The model's query" : "No answer");
    addButton(line, title, guarded(el, async () => {
      await fetched(other, app);
      turn.picked = at;
      drawReadings(el, turn, app, onPick);
      el.querySelector(".kga-other button").focus({ preventScroll: true });
      await onPick();
    }), "link");
    const notes = [typeof other.confidence === "number" && percent(other.confidence), !at && "first answer", at === turn.confirmed && "confirmed"];
    add(line, "span", "muted", ` ${notes.filter(Boolean).join(" · ")}`);
  });
}

function drawOutput(el, turn, app, onPick) {
  const { problem, readings, prose, passage, result, sources } = turn.view;
  if (problem) add(el, "div", "problem", problem);
  if (readings) drawReadings(add(el, "div"), turn, app.on(turn.view.graph), onPick);
  if (passage?.length) {
    const text = add(el, "div", "prose");
    for (const piece of passage) add(text, piece.mark ? "mark" : "span", "", piece.text).title = piece.mark ?? "";
  }
  if (prose) add(el, "div", "prose", prose);
  if (result) drawResult(el, turn.view, app);
  for (const source of sources ?? []) {
    const [place, own] = [add(el, "div"), app.on(source.graph)];
    add(place, "div", "caption", source.title);
    guarded(place, async () => (await fetched(source, own), drawReading(place, source, own)))();
  }
}
