// Which questions the table lists, and how that is kept in the address. Follows elements.js.
const MISSED = ["partial", "wrong", "no answer", "failed"];

function membersOf({ members }) {
  if (!members) return [];
  const { chosen, expected } = members;
  const fit = String(chosen) === String(expected) ? "as in the gold" : "other than the gold";
  return [expected.length > 0 && fit, ...chosen, ...expected];
}

// Each gives what one run's answer to a question can be found by, and the values to list first.
const CHOICES = {
  outcome: [(run, row) => [run.status, (run.causes.length > 0 || MISSED.includes(run.status)) && "all misses",
    row.differing.length > 0 && "runs differ"], ["all misses", "runs differ"]],
  form: [(_, row) => row.forms, []],
  cause: [(run) => run.causes, []],
  members: [membersOf, ["other than the gold", "as in the gold"]],
  run: [(run) => [run.name], []],
};

function addFilters(controls, rows, hasRuns) {
  const label = "Filter questions";
  const fields = { text: Object.assign(add(controls, "input"), { type: "search", placeholder: label, ariaLabel: label }) };
  for (const [name, [valuesOf, first]] of Object.entries(CHOICES)) {
    const found = new Set(rows.flatMap((row) => row.runs.flatMap((run) => (run ? valuesOf(run, row) : []))).filter(Boolean));
    const values = new Set([...first.filter((value) => found.has(value)), ...[...found].sort()]);
    const hidden = !values.size || (name === "run" && !hasRuns);
    fields[name] = Object.assign(add(controls, "select"), { ariaLabel: name[0].toUpperCase() + name.slice(1), hidden });
    fields[name].append(new Option(`Any ${name}`, ""), ...[...values].map((value) => new Option(value, value)));
  }
  return fields;
}

// All the filters must hold in one and the same run.
function fits(row, fields) {
  const holds = (run) => Object.entries(CHOICES).every(([name, [valuesOf]]) =>
    !fields[name].value || valuesOf(run, row).includes(fields[name].value));
  const text = fields.text.value.trim().toLowerCase();
  return `${row.id} ${row.question}`.toLowerCase().includes(text) && row.runs.some((run) => run && holds(run));
}

// The address ends in #section?state. That of a notebook belongs to Jupyter.
function addressOf(el) {
  const isOwn = Boolean(el.closest("main.kga-report"));
  const parts = () => (isOwn ? location.hash.slice(1) : "").split("?");
  return {
    section: () => parts()[0],
    read: () => new URLSearchParams(parts()[1]),
    write(state) {
      const hash = state.size ? `${parts()[0] || "questions"}?${state}` : parts()[0];
      if (isOwn && hash !== location.hash.slice(1)) history.replaceState(null, "", `#${hash}`);
    },
    watch: (listener) => isOwn && addEventListener("hashchange", listener),
  };
}
