// An opened question: each run's answer beside the gold, then the traces. Follows sides.js.

// A near miss is never rounded to a full score, nor a small score to none.
function scoreText(score) {
  if (score === null) return "–";
  let digits = 2;
  while (digits < 9 && score > 0 && score < 1 && Number(score.toFixed(digits)) % 1 === 0) digits += 1;
  return score.toFixed(digits);
}

function addUnmatched(parent, title, side) {
  if (!side.unmatched?.size) return;
  const box = add(parent, "div", "unmatched");
  add(box, "div", "caption", title);
  addRows(box, side, side.unmatched.rows, side.unmatched.size);
}

function addAnswer(sides, name, record) {
  const sure = record.confidence === null ? "" : `, confidence ${Math.round(100 * record.confidence)}%`;
  const box = addSide(sides, name + sure, record.predicted);
  const why = add(box, "div");
  (box.querySelector(".kga-sparql") ?? box.firstChild).after(why);
  add(why, "div", "muted", record.scores.map(([title, score]) => `${title}\u00a0${scoreText(score)}`).join(" · "));
  for (const miss of record.misses) add(add(why, "ul", "findings"), "li", "", miss);
  addUnmatched(why, "Missing rows", record.gold);
  addUnmatched(why, "Extra rows", record.predicted);
  if (record.reading) add(box, "div", "prose", `Read as: ${record.reading}`);
  if (record.text) add(box, "div", "prose", record.text);
}

function addDetails(cell, names, records) {
  const isSingle = names.length === 1;
  const sides = add(cell, "div", "sides");
  records.forEach((record, at) => record && addAnswer(sides, isSingle ? "Answer" : names[at], record));
  const golds = records.filter(Boolean).map((record) => record.gold);
  addSide(sides, "Gold", golds.find((gold) => gold.rows.length) ?? golds[0]);
  records.forEach((record, at) => {
    if (!record) return;
    add(cell, "div", "caption", isSingle ? "Trace" : `Trace of ${names[at]}`);
    draw(add(cell, "div"), record.steps);
  });
}
