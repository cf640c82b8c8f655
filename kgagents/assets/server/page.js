// The web page: the explorer's conversation, with tasks, graphs, dictation and links. Follows connection.js.
const $ = (id) => document.getElementById(id);
const server = connect((isLocked) => ($("unlock").hidden = !isLocked));
const noticed = (act) => guarded($("notice"), act);
const records = new WeakMap(); // of each turn, for the clients that read a share as GRASP's
const MAX_EARLIER = 19;
let config = null;

const appOn = (graph) => ({
  call: (name, ...given) => server.request("view", { graph, call: { name, arguments: given } }),
  on: (other) => appOn(other ?? graph),
  open: (cell) => ($("thing").open || (browser.clear(), $("thing").showModal()), browser.visit(appOn(graph), cell)),
});

async function ask(turn, after, signal, onStep) {
  Object.assign(turn, { task: task.value, graphs: chosenGraphs() });
  const input = { text: { data: turn.question }, table: { csv: turn.question } }[config.forms[turn.task].input] ?? turn.question;
  const messages = turn.earlier.slice(-MAX_EARLIER).flatMap(({ question, ...content }) => [{ role: "user", content: question }, { role: "output", content }]);
  const asked = { task: turn.task, input, knowledge_graphs: turn.graphs, model: turn.model, past: { messages }, progress: true, view: true };
  const { view, ...record } = await server.stream(asked, signal, onStep);
  records.set(turn, record);
  [shareButton.hidden, link.hidden] = [!config.share, true];
  const isSaid = view.readings?.[0].text === record.error?.content;
  return { view: { ...view, problem: isSaid ? null : record.error?.content }, steps: record.trace.steps };
}

const conversation = drawConversation($("conversation"), { ...appOn(), ask });
const task = Object.assign(add(conversation.options, "select"), { ariaLabel: "Task" });
const graphs = Object.assign(add(conversation.options, "fieldset"), { ariaLabel: "Graphs" });
const dictateButton = addButton(conversation.row, "Dictate", noticed(dictate));
const shareButton = Object.assign(addButton(conversation.row, "Share", noticed(share)), { hidden: true });
const link = Object.assign(add(conversation.row, "input"), { readOnly: true, ariaLabel: "Link", hidden: true });
addButton($("thing"), "Close", () => $("thing").close());
const browser = drawBrowser($("thing"));

const chosenGraphs = () => [...graphs.querySelectorAll(":checked")].map((box) => box.value);

// Offers only what can be done: several graphs need a model, and a federation is asked by itself.
function offer(wanted, wantedTask = task.value, latest = wanted[0]) {
  const isAlone = (name) => !conversation.model.value || config.graphs[name].federation;
  const known = wanted.filter((name) => Object.hasOwn(config.graphs, name));
  const first = known.includes(latest) ? latest : known[0] ?? latest;
  const chosen = !known.length || known.some(isAlone) ? [Object.hasOwn(config.graphs, first) ? first : graphs.querySelector("input").value] : known;
  for (const box of graphs.querySelectorAll("input")) {
    Object.assign(box, { type: conversation.model.value ? "checkbox" : "radio" }).checked = chosen.includes(box.value);
  }
  const tasks = config.tasks.filter((name) => chosen.every((graph) => config.graphs[graph].tasks.includes(name)));
  task.replaceChildren(...tasks.map((name) => new Option(config.forms[name].title, name, false, name === wantedTask)));
  conversation.setTask(config.forms[task.value]);
}

let recorder = null;
async function dictate() {
  if (recorder) return recorder.stop();
  if (!navigator.mediaDevices) throw new Error("A browser gives the microphone only to localhost and to https pages.");
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  recorder = new MediaRecorder(microphone);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  recorder.start();
  dictateButton.textContent = "Done speaking";
  const [audio, body] = [await recorded, new FormData()];
  for (const track of microphone.getTracks()) track.stop();
  [recorder, dictateButton.textContent] = [null, "Dictate"];
  body.append("file", audio, `speech.${audio.type.match(/mp4|ogg/)?.[0] ?? "webm"}`);
  const { text } = await server.request("transcribe", body);
  conversation.box.value = `${conversation.box.value} ${text}`.trimStart();
}

// Shares the last turn with those that it follows up on.
async function share() {
  const turns = conversation.turns.slice(Math.max(0, conversation.turns.findLastIndex((turn) => !turn.follows)));
  const last = turns.at(-1);
  const state = { task: last.task, selectedKgs: last.graphs, lastInput: last.question, lastOutput: records.get(last), turns };
  const { id } = await server.request("save", state).catch((error) => Promise.reject(new Error(`No link was made. ${error.message}`)));
  Object.assign(link, { hidden: false, value: `${location.href.split("#")[0]}#${id}` }).select();
}

async function openShare() {
  if (!location.hash || !config) return;
  const shared = await server.request(`load/${encodeURIComponent(location.hash.slice(1))}`);
  if (!shared.turns.length) throw new Error("What this link holds was not made by this page.");
  offer(shared.selectedKgs, shared.task);
  for (const turn of shared.turns) conversation.show({ task: shared.task, graphs: shared.selectedKgs, ...turn });
  [shareButton.hidden, link.hidden] = [false, true];
}

// After a change of token this runs again, and leaves the conversation as it is.
async function start() {
  const [isFirst, chosen, model] = [!config, chosenGraphs(), conversation.model.value];
  config = await server.config();
  conversation.offerModels(config.models, isFirst || !["", ...config.models].includes(model) ? config.model : model);
  graphs.replaceChildren();
  for (const name of Object.keys(config.graphs)) {
    const label = add(graphs, "label");
    Object.assign(add(label, "input"), { name: "graph", value: name });
    label.append(` ${name}`);
  }
  offer(chosen);
  [dictateButton.hidden, $("conversation").hidden] = [!config.speech_to_text, false];
  conversation.box.focus();
  if (isFirst) await openShare();
}

conversation.form.addEventListener("change", ({ target }) => {
  if (target !== conversation.box) offer(chosenGraphs(), task.value, target.name === "graph" ? target.value : undefined);
});
$("unlock").onsubmit = noticed((event) => (event.preventDefault(), sessionStorage.setItem("token", $("token").value.trim()), start()));
addEventListener("hashchange", noticed(openShare));
noticed(start)();
