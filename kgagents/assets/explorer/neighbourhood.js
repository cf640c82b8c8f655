// The picture of an entity's links. A click on a neighbour adds its own. Follows results.js.
function drawNeighbourhood(el, page, app) {
  const MOST = 12;
  const nodes = new Map();
  const edges = new Map();
  const picture = addShape(el, "svg", { class: "kga-neighbours", role: "group", "aria-label": "Neighbourhood" });
  const short = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

  function freePlace(centre, angle) {
    for (let radius = 1; ; radius += 0.25) {
      const place = { x: centre.x + 230 * radius * Math.cos(angle), y: centre.y + 120 * radius * Math.sin(angle) };
      if ([...nodes.values()].every(({ x, y }) => Math.abs(x - place.x) > 140 || Math.abs(y - place.y) > 30)) return place;
    }
  }

  function expand(centre, { links }) {
    // One value of each property first, so that a long list does not crowd out the others.
    const ranked = links.filter((link) => !link.isType).flatMap((link) =>
      link.values.filter((value) => value.term).map((value, rank) => ({ link, value, rank })));
    const chosen = ranked.sort((a, b) => a.rank - b.rank).slice(0, centre.angle === undefined ? MOST : MOST / 2);
    chosen.forEach(({ link, value }, at) => {
      const share = (at + 0.5) / chosen.length;
      const angle = centre.angle === undefined ? 2 * Math.PI * share + 0.2 : centre.angle + 2.4 * (share - 0.5);
      if (!nodes.has(value.term[1])) nodes.set(value.term[1], { ...value, ...freePlace(centre, angle), angle });
      const [from, to] = link.incoming ? [nodes.get(value.term[1]), centre] : [centre, nodes.get(value.term[1])];
      if (from !== to) edges.set(`${from.term[1]} ${to.term[1]}`, { from, to, text: link.property.text });
    });
    centre.isOpen = true;
    paint(centre);
  }

  function paint(focused) {
    const hadFocus = picture.contains(document.activeElement);
    picture.replaceChildren();
    for (const { from, to, text } of edges.values()) {
      const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
      addShape(picture, "line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y });
      const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
      addShape(picture, "path", { d: "M5 0L-4 3.5L-4 -3.5Z", transform: `translate(${x} ${y}) rotate(${degrees})` });
      addShape(picture, "text", { class: "kga-edge", x, y: y - 7 }, short(text, 18));
    }
    for (const node of nodes.values()) {
      const text = short(node.text, 19);
      const group = addShape(picture, "g", { tabindex: 0, role: "button", "aria-expanded": Boolean(node.isOpen), transform: `translate(${node.x} ${node.y})` });
      addShape(group, "title", {}, `${node.text}: click to ${node.isOpen ? "open" : "expand"}`);
      addShape(group, "rect", { x: -3.3 * text.length - 8, y: -11, width: 6.6 * text.length + 16, height: 22, rx: 11 });
      addShape(group, "text", { y: 4 }, text);
      const act = app.guarded(el, async () => (node.isOpen ? app.open(node.term) : expand(node, await app.call("entity", node.term))));
      group.addEventListener("click", act);
      group.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), act()));
      if (hadFocus && node === focused) group.focus();
    }
    const [xs, ys] = ["x", "y"].map((axis) => [...nodes.values()].map((node) => node[axis]));
    const [left, top] = [Math.min(...xs) - 80, Math.min(...ys) - 20];
    const [width, height] = [Math.max(...xs) + 80 - left, Math.max(...ys) + 20 - top];
    picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    picture.setAttribute("width", width);
  }

  if (page.title.term) expand(nodes.set(page.title.term[1], { ...page.title, x: 0, y: 0 }).get(page.title.term[1]), page);
  if (nodes.size < 2) picture.remove();
}
