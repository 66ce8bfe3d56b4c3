// Draws the interference graph, coloured by register.

const MOST_NODES = 300;
const GRAPH_MARGIN = 14;

const storageName = ({ storage }) =>
  storage === "spilled" ? storage : (storage?.register.name ?? "");

/** By a register's number. Those that are given out first have the hues that are furthest apart. */
const REGISTER_HUES = [20, 255, 145, 55, 0, 195, 100, 315, 195, 55, 170, 0, 20, 255, 145, 315];
/** Those that share a hue with an earlier one are set off by a deeper shade. */
const DEEP_REGISTERS = [3, 5, 10, 12, 13, 14, 15];

/** The class and style that colour something by where a variable lives. */
function storageLooks({ storage }, className) {
  if (!storage?.register) return { class: `${className} plain ${storage ?? ""}` };
  const number = storage.register.number % REGISTER_HUES.length;
  const shade = DEEP_REGISTERS.includes(number) ? "deep" : "";
  return { class: `${className} hued ${shade}`, style: `--hue: ${REGISTER_HUES[number]};` };
}

const storageOrder = ({ storage }) => storage?.register?.number ?? Infinity;

/** Whether an allocator has gone wrong, and given one register to two variables that interfere. */
function isClash({ kind, ends }) {
  const [a, b] = ends.map((node) => node.variable.storage?.register?.name);
  return kind === "neighbours" && a !== undefined && a === b;
}

function drawInterference(root, bar, chunk) {
  const { variables } = chunk.pictures.variables;
  const { character, row } = measureCode();
  const all = variables.map((variable) => ({
    variable,
    neighbours: [],
    move_related: [],
    width: (Math.max(variable.name.length, storageName(variable).length) + 2.2) * character,
    height: (variable.storage ? 1.85 : 1.15) * row,
  }));
  const allLinks = all.flatMap((node) =>
    ["neighbours", "move_related"].flatMap((kind) =>
      node.variable[kind]
        .filter((other) => all[other])
        .map((other) => ({ kind, ends: [node, all[other]] })),
    ),
  );
  for (const {
    kind,
    ends: [a, b],
  } of allLinks)
    (a[kind].push(b), b[kind].push(a));
  const kept = new Set(
    all.toSorted((a, b) => b.neighbours.length - a.neighbours.length).slice(0, MOST_NODES),
  );
  const nodes = all.filter((node) => kept.has(node));
  // A move between two that interfere cannot be removed, so it is of no interest.
  const isFutile = ({ kind, ends: [a, b] }) => kind === "move_related" && a.neighbours.includes(b);
  const links = allLinks.filter(
    (link) => link.ends.every((node) => kept.has(node)) && !isFutile(link),
  );

  const conflicts = allLinks.filter((link) => link.kind === "neighbours").length;
  const part = nodes.length < all.length && `; the ${nodes.length} with most are drawn`;
  bar.append(
    span("faint", `${counted(all.length, "variable")} · ${counted(conflicts, "conflict")}`, part),
  );
  const clashes = allLinks.filter(isClash).length;
  if (clashes) bar.append(span("minus", `${counted(clashes, "conflict")} in one register`));
  const tip = div("tip");
  const caption = div("caption", graphLegend(variables), tip);
  root.append(caption);

  const height = root.clientHeight - bar.offsetHeight - caption.offsetHeight;
  const size = placeNodes(nodes, links, { width: root.clientWidth - SCROLLBAR_WIDTH, height });
  const drawing = div("drawing");
  const focus = (chosen) => {
    drawing.classList.toggle("focused", Boolean(chosen));
    const near = new Set(chosen ? [chosen, ...chosen.neighbours, ...chosen.move_related] : []);
    for (const node of nodes) node.element.classList.toggle("near", near.has(node));
    for (const link of links) link.element.classList.toggle("near", link.ends.includes(chosen));
    fill(tip, chosen && describeNode(chosen));
  };
  for (const node of nodes) node.element = drawNode(node, chunk, focus);
  for (const link of links) {
    const [a, b] = link.ends;
    link.element = svg("line", {
      class: `link ${link.kind === "move_related" ? "move" : isClash(link) ? "clash" : ""}`,
      x1: a.x,
      y1: a.y,
      x2: b.x,
      y2: b.y,
    });
  }
  drawing.style.setProperty("--link-opacity", clamp(8 / Math.sqrt(links.length), 0.12, 0.75));
  fill(
    drawing,
    svg(
      "svg",
      size,
      links.map((link) => link.element),
    ),
    nodes.map((node) => node.element),
  );

  return showCanvas(bar, drawing, { name: chunk.name, ...size });
}

/** The nodes with no links go in rows below the others. Returns the size of the whole. */
function placeNodes(nodes, links, room) {
  const isLinked = new Set(links.flatMap((link) => link.ends));
  const linked = nodes.filter((node) => isLinked.has(node));
  const loose = nodes.filter((node) => !isLinked.has(node));
  const across = room.width - 2 * GRAPH_MARGIN;
  const looseRows = Math.ceil(loose.reduce((sum, node) => sum + node.width + 8, 0) / across);
  const down = room.height - 2 * GRAPH_MARGIN - looseRows * (loose[0]?.height + GRAPH_MARGIN || 0);
  if (linked.length) layOutByForces(linked, links, { width: across, height: down });
  const width = Math.max(greatest(linked.map((node) => node.x + node.width / 2)), 0.8 * across);
  let [x, y] = [
    0,
    linked.length ? greatest(linked.map((node) => node.y + node.height / 2)) + GRAPH_MARGIN : 0,
  ];
  for (const node of loose) {
    if (x + node.width > width) [x, y] = [0, y + node.height + 8];
    Object.assign(node, { x: x + node.width / 2, y: y + node.height / 2 });
    x += node.width + 8;
  }
  for (const node of nodes)
    Object.assign(node, { x: node.x + GRAPH_MARGIN, y: node.y + GRAPH_MARGIN });
  const reach = (axis, size) =>
    greatest(nodes.map((node) => node[axis] + node[size] / 2)) + GRAPH_MARGIN;
  return { width: reach("x", "width"), height: reach("y", "height") };
}

function drawNode(node, chunk, focus) {
  const { variable, x, y } = node;
  const looks = storageLooks(variable, "node");
  const place = places[chunk.lines[variable.writes[0]]];
  const attributes = {
    ...looks,
    style: `${looks.style ?? ""} left: ${x}px; top: ${y}px`,
    "data-place": fileAt(place) && place,
    onpointerenter: () => focus(node),
    onpointerleave: () => focus(null),
    onfocus: () => focus(node),
    onblur: () => focus(null),
  };
  return html(
    "button",
    attributes,
    variable.name,
    variable.storage && html("small", {}, storageName(variable)),
  );
}

function describeNode({ variable, neighbours, move_related }) {
  const names = (nodes) => nodes.map((node) => `\`${node.variable.name}\``).join(", ");
  const storage =
    variable.storage === "spilled"
      ? " is spilled, and"
      : variable.storage
        ? ` lives in \`${storageName(variable)}\`, and`
        : "";
  const sentences = [
    `\`${variable.name}\`${storage} interferes with ${names(neighbours) || "no other variable"}.`,
    move_related.length && `A move joins it to ${names(move_related)}.`,
    variable.avoids && `It cannot have ${variable.avoids}.`,
  ];
  return prose(sentences.filter(Boolean).join(" "));
}

function graphLegend(variables) {
  const locations = new Map(
    variables
      .toSorted((a, b) => storageOrder(a) - storageOrder(b))
      .map((it) => [storageName(it), it]),
  );
  locations.delete("");
  const keys = [...locations].flatMap(([name, variable]) => [
    html("span", storageLooks(variable, "key"), name),
    " ",
  ]);
  const text =
    "Lines join variables that cannot share a register. Dotted lines are moves. Point at a variable for more.";
  return [keys, span("faint", text, !locations.size && " None has a register yet.")];
}
