// The picture of an entity's links. A click on a neighbour adds its own. Follows results.js.
function drawNeighbourhood(el, page, app) {
  const MOST = 12;
  const nodes = new Map();
  const pairs = new Map(); // for two nodes, each property between them
  const picture = addShape(el, "svg", { class: "kga-neighbours", role: "group", "aria-label": "Neighbourhood" });
  const notes = add(el, "div");
  const short = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
  const keyOf = (cell) => cell.key ?? cell.term[1];

  function freePlace(centre, angle) {
    for (let radius = 1; ; radius += 0.25) {
      const place = { x: centre.x + 250 * radius * Math.cos(angle), y: centre.y + 140 * radius * Math.sin(angle) };
      if ([...nodes.values()].every(({ x, y }) => Math.abs(x - place.x) > 140 || Math.abs(y - place.y) > 30)) return place;
    }
  }

  // One value of each property first, so that a long list does not crowd out the others.
  const endsOf = ({ links }) => links.filter((link) => !link.isType)
    .flatMap((link) => link.values.filter((value) => value.term).map((value, rank) => ({ link, value, rank })))
    .sort((a, b) => a.rank - b.rank);
  const undrawn = ({ ends = [] }) => [...new Map(ends.map(({ value }) => [keyOf(value), value])).values()].filter((value) => !nodes.has(keyOf(value)));

  function expand(centre) {
    const isRoot = centre.angle === undefined;
    const chosen = undrawn(centre).slice(0, isRoot ? MOST : MOST / 2);
    chosen.forEach((value, at) => {
      const share = (at + 0.5) / chosen.length;
      const angle = isRoot ? 2 * Math.PI * share + 0.2 * centre.rounds : centre.angle + 2.4 * (share - 0.5);
      nodes.set(keyOf(value), { ...value, ...freePlace(centre, angle), angle });
    });
    centre.rounds += 1;
    for (const node of nodes.values()) {
      for (const { link, value } of node.ends ?? []) {
        const [from, to] = link.incoming ? [keyOf(value), keyOf(node)] : [keyOf(node), keyOf(value)];
        const pair = JSON.stringify([from, to].sort());
        if (from === to || !nodes.has(keyOf(value))) continue;
        pairs.set(pair, (pairs.get(pair) ?? new Map()).set(`${from} ${link.property.term[1]}`, { from, text: link.property.text }));
      }
    }
    paint(centre);
  }

  // Several properties bow apart, and their names are staggered along the way.
  function addEdges(first, second, edges) {
    const [dx, dy] = [second.x - first.x, second.y - first.y];
    edges.forEach(({ from, text }, at) => {
      const side = at - (edges.length - 1) / 2;
      const [bow, along] = [(50 * side) / Math.hypot(dx, dy), 0.55 + (0.5 * side) / Math.max(edges.length, 3)];
      const [cx, cy] = [first.x + dx / 2 - dy * bow, first.y + dy / 2 + dx * bow];
      const on = (start, control, end) => (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along ** 2 * end;
      const [x, y] = [on(first.x, cx, second.x), on(first.y, cy, second.y)];
      const degrees = (Math.atan2(dy, dx) * 180) / Math.PI + (from === keyOf(first) ? 0 : 180);
      addShape(picture, "path", { class: "kga-curve", d: `M${first.x} ${first.y}Q${cx} ${cy} ${second.x} ${second.y}` });
      addShape(picture, "path", { d: "M5 0L-4 3.5L-4 -3.5Z", transform: `translate(${x} ${y}) rotate(${degrees})` });
      addShape(addShape(picture, "text", { class: "kga-edge", x, y: y - 7 }, short(text, 18)), "title", {}, text);
    });
  }

  function addNode(node) {
    const text = short(node.text, 19);
    const group = addShape(picture, "g", { tabindex: 0, role: "button", "aria-expanded": Boolean(node.ends), transform: `translate(${node.x} ${node.y})` });
    addShape(group, "title", {}, `${node.text}: click to ${node.ends ? "open" : "expand"}`);
    addShape(group, "rect", { x: -3.3 * text.length - 8, y: -11, width: 6.6 * text.length + 16, height: 22, rx: 11 });
    addShape(group, "text", { y: 4 }, text);
    const act = guarded(el, async () => {
      const own = !node.ends && (await app.call("open", node.term, node.route ?? null, false));
      if (own && !own.isClass) expand(Object.assign(node, { ends: endsOf(own), isCut: own.notes.length, rounds: 1 }));
      else app.open(node);
    });
    group.addEventListener("click", act);
    group.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), act()));
    return group;
  }

  function paint(focused) {
    const hadFocus = el.contains(document.activeElement);
    picture.replaceChildren();
    notes.replaceChildren();
    const order = [...nodes.keys()];
    for (const [pair, edges] of pairs) {
      const ends = JSON.parse(pair).sort((a, b) => order.indexOf(a) - order.indexOf(b));
      addEdges(...ends.map((key) => nodes.get(key)), [...edges.values()]);
    }
    for (const node of nodes.values()) {
      const [group, left] = [addNode(node), undrawn(node).length];
      if (hadFocus && node === focused) group.focus();
      if (!left) continue;
      const line = add(notes, "div", "muted", `Not drawn: ${node.isCut ? "at least " : ""}${counted(left, "more neighbour")} of ${node.text}. `);
      addButton(line, "Draw more", () => expand(node), "link");
    }
    const [xs, ys] = ["x", "y"].map((axis) => [...nodes.values()].map((node) => node[axis]));
    const [left, top] = [Math.min(...xs) - 80, Math.min(...ys) - 40];
    const [width, height] = [Math.max(...xs) + 80 - left, Math.max(...ys) + 40 - top];
    picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    picture.setAttribute("width", width);
  }

  if (!page.title.term || page.links.some((link) => link.node)) return picture.remove();
  const root = { ...page.title, x: 0, y: 0, ends: endsOf(page), isCut: page.notes.length, rounds: 1 };
  nodes.set(keyOf(root), root);
  expand(root);
  if (nodes.size < 2) picture.remove();
}
