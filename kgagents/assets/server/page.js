// The web page: its form, and its line to the server. Follows viewer.js and outputs.js.
const $ = (id) => document.getElementById(id);
let last = null;

async function request(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const reply = await fetch(path, { ...options, headers: { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) } });
  $("unlock").hidden = reply.status !== 401;
  if (reply.status === 401) throw new Error(token ? "That token is wrong." : "");
  if (!reply.ok) throw new Error(asText((await reply.json()).detail));
  return reply.json();
}

const noticed = (act) => async (event) => {
  event?.preventDefault();
  $("notice").textContent = "";
  try {
    await act();
  } catch (error) {
    $("notice").textContent = error.message;
  }
};

function addTurn(text, isFollowUp) {
  if (!isFollowUp) $("turns").replaceChildren();
  const turn = add($("turns"), "article");
  add(turn, "div", "asked", (isFollowUp ? "↳ " : "") + text);
  return { shown: add(turn, "div"), viewer: add(turn, "div") };
}

function finish({ shown, viewer }, state) {
  addOutput(shown, state.lastInput, state.lastOutput);
  draw(viewer, state.lastOutput.trace.steps);
  last = state;
}

function showButtons(isRunning) {
  const { verb, hint, input } = TASKS[$("task").value];
  const isQuestion = input === "question";
  Object.assign($("input"), { placeholder: hint, rows: isQuestion ? 2 : 8 });
  Object.assign($("submit"), { textContent: verb, hidden: isRunning });
  $("stop").hidden = !isRunning;
  $("follow").hidden = isRunning || !isQuestion || last?.task !== $("task").value;
  $("share").hidden = isRunning || !last || !$("share").dataset.offered;
  $("link").hidden = true;
}

function stream(asked, onStep) {
  const token = sessionStorage.getItem("token");
  const encoded = token && btoa(String.fromCharCode(...new TextEncoder().encode(token)));
  const offers = token ? ["kgagents", `bearer.${encoded.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`] : [];
  const socket = new WebSocket(new URL("live", location.href.replace(/^http/, "ws").split("#")[0]), offers);
  $("stop").onclick = () => socket.send('{"cancel": true}');
  return new Promise((resolve, reject) => {
    socket.onopen = () => socket.send(JSON.stringify(asked));
    socket.onclose = () => reject(new Error("The connection to the server was lost."));
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.type === "output") resolve(event);
      else if (event.step || event.writing) (onStep(event.step, event.writing), socket.send("{}"));
      else reject(new Error(event.cancelled ? "Stopped." : event.error));
    };
  }).finally(() => socket.close());
}

async function run(isFollowUp) {
  const [task, text] = [$("task").value, $("input").value];
  const graphs = [...$("graphs").querySelectorAll(":checked")].map((box) => box.value);
  if (!graphs.length) throw new Error("Choose a graph.");
  if (!text.trim() || $("submit").hidden) return;
  const past = isFollowUp ? { messages: last.lastOutput.messages, known: last.lastOutput.known } : null;
  const [turn, steps] = [addTurn(text, isFollowUp), []];
  if (!isFollowUp) last = null;
  turn.viewer.className = "kga-live";
  showButtons(true);
  try {
    const asked = { task, input: inputFor(task, text), knowledge_graphs: graphs, past, model: $("model").value, progress: true };
    const record = await stream(asked, (step, writing) => draw(turn.viewer, (step && steps.push(step), steps), writing));
    finish(turn, { task, selectedKgs: graphs, lastInput: text, lastOutput: record });
    if (TASKS[task].input === "question") $("input").value = "";
  } catch (error) {
    add(turn.shown, "div", "problem", error.message).role = "alert";
  }
  turn.viewer.classList.remove("kga-live");
  showButtons(false);
  $("input").focus({ preventScroll: true });
}

let recorder = null;
async function dictate() {
  if (recorder) return recorder.stop();
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  recorder = new MediaRecorder(microphone);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  recorder.start();
  $("dictate").textContent = "Done speaking";
  const [audio, body] = [await recorded, new FormData()];
  for (const track of microphone.getTracks()) track.stop();
  [recorder, $("dictate").textContent] = [null, "Dictate"];
  body.append("file", audio, `speech.${audio.type.match(/mp4|ogg/)?.[0] ?? "webm"}`);
  $("input").value = (await request("transcribe", { method: "POST", body })).text;
}

async function share() {
  const { id } = await request("save", { method: "POST", body: JSON.stringify(last), headers: { "Content-Type": "application/json" } });
  Object.assign($("link"), { hidden: false, value: `${location.href.split("#")[0]}#${id}` }).select();
}

async function start() {
  const [config, names] = [await request("config"), await request("knowledge_graphs")];
  Object.assign(TASKS, config.forms);
  const shared = location.hash && (await request(`load/${encodeURIComponent(location.hash.slice(1))}`).catch((error) => void ($("notice").textContent = error.message)));
  $("task").replaceChildren(...config.tasks.map((task) => new Option(TASKS[task].title, task, false, task === shared?.task)));
  $("model").replaceChildren(...config.models.map((model) => new Option(model, model)), new Option("Planner, no model", "", false, !config.model));
  $("model").hidden = !config.models.length;
  $("graphs").replaceChildren();
  for (const name of names) {
    const label = add($("graphs"), "label");
    Object.assign(add(label, "input"), { type: "checkbox", value: name, checked: (shared?.selectedKgs ?? names.slice(0, 1)).includes(name) });
    label.append(` ${name}`);
  }
  $("dictate").hidden = !config.speech_to_text;
  $("share").dataset.offered = config.share ? "yes" : "";
  $("ask").hidden = false;
  if (shared) finish(addTurn(asText(shared.lastInput), false), shared);
  showButtons(false);
}

$("unlock").onsubmit = noticed(() => (sessionStorage.setItem("token", $("token").value), start()));
$("ask").onsubmit = noticed(() => run(false));
$("follow").onclick = noticed(() => run(true));
$("dictate").onclick = noticed(dictate);
$("share").onclick = noticed(share);
$("task").onchange = () => showButtons($("submit").hidden);
$("input").onkeydown = (event) => {
  const submits = TASKS[$("task").value].input === "question" ? !event.shiftKey : event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && submits && !event.isComposing) $("ask").onsubmit(event);
};
noticed(start)();
