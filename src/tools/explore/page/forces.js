// Lays out an undirected graph: links pull, nodes push, and no two may overlap. Nothing is random, so
// a graph looks the same each time.

/** With more links than this, some must pass behind nodes. */
const MOST_LINKS_CLEARED = 70;

/** Gives an `x` and a `y` to nodes with a `width` and a `height`. They should fit in `room`, which has both too. */
function layOutByForces(nodes, links, room) {
  const spacing = 1.5 * mean(nodes.map((node) => (node.width + node.height) / 2));
  const radius = spacing * Math.sqrt(nodes.length) * 0.6;
  nodes.forEach((node, at) => {
    const angle = (2 * Math.PI * at) / nodes.length;
    Object.assign(node, { x: radius * Math.cos(angle), y: radius * Math.sin(angle), degree: 0 });
  });
  for (const link of links) for (const node of link.ends) node.degree++;

  const iterations = clamp(Math.floor(8e6 / nodes.length ** 2), 60, 300);
  for (let iteration = 0; iteration < iterations; iteration++)
    relax(nodes, links, spacing, spacing * (1 - iteration / iterations));
  stretch(nodes, room, spacing);
  for (let iteration = 0; iteration < 60; iteration++) {
    const isSparse = links.length <= MOST_LINKS_CLEARED && iteration < 40;
    const hasCleared = isSparse && clearLinks(nodes, links);
    if (!separate(nodes) && !hasCleared) break;
  }

  const corner = (axis, size) => Math.min(...nodes.map((node) => node[axis] - node[size] / 2));
  const [left, top] = [corner("x", "width"), corner("y", "height")];
  for (const node of nodes) Object.assign(node, { x: node.x - left, y: node.y - top });
}

function eachPair(nodes, visit) {
  for (let i = 0; i < nodes.length; i++) for (let j = 0; j < i; j++) visit(nodes[i], nodes[j]);
}

/** Moves each node with the forces on it, by at most `most`. */
function relax(nodes, links, spacing, most) {
  for (const node of nodes) [node.dx, node.dy] = [-0.6 * node.x, -0.6 * node.y];
  const push = (a, b, factor) => {
    const [x, y] = [(a.x - b.x) * factor, (a.y - b.y) * factor];
    ((a.dx += x), (a.dy += y), (b.dx -= x), (b.dy -= y));
  };
  eachPair(nodes, (a, b) => push(a, b, spacing ** 2 / ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + 1)));
  for (const {
    ends: [a, b],
  } of links) {
    // A node with many links would otherwise drag them all into a knot.
    push(a, b, -Math.hypot(a.x - b.x, a.y - b.y) / spacing / Math.min(a.degree, b.degree));
  }
  for (const node of nodes) {
    const share = Math.min(0.2, most / (Math.hypot(node.dx, node.dy) || 1));
    node.x += node.dx * share;
    node.y += node.dy * share;
  }
}

/** Scales the graph to the shape of its room, and packs it closer if that makes it fit. */
function stretch(nodes, room, spacing) {
  const extent = (axis) =>
    Math.max(...nodes.map((it) => it[axis])) - Math.min(...nodes.map((it) => it[axis]));
  const [tightest, loosest] = [0.95, 2.4].map((share) => share * nodes.length * spacing ** 2);
  // The extents are those of the nodes' middles.
  const [roomAcross, roomDown] = [room.width, room.height].map((it) => Math.max(it - spacing, 100));
  const area = clamp(roomAcross * roomDown, tightest, loosest);
  // A graph that is too large keeps to the width if it can, so that it scrolls in one direction.
  const aspect = clamp(Math.min(roomAcross / roomDown, roomAcross ** 2 / area), 0.35, 2.4);
  const height = Math.sqrt(area / aspect);
  const [across, down] = [
    (height * aspect) / Math.max(extent("x"), spacing),
    height / Math.max(extent("y"), spacing),
  ];
  for (const node of nodes) Object.assign(node, { x: node.x * across, y: node.y * down });
}

/** Moves nodes off the links of others, where they would look like ends. Tells whether there were any. */
function clearLinks(nodes, links) {
  let hasMoved = false;
  for (const {
    ends: [a, b],
  } of links) {
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const [x, y] = [(b.x - a.x) / length, (b.y - a.y) / length];
    for (const node of nodes.filter((node) => node !== a && node !== b)) {
      const along = (node.x - a.x) * x + (node.y - a.y) * y;
      const aside = (node.y - a.y) * x - (node.x - a.x) * y;
      const wanted = Math.hypot(node.width * y, node.height * x) / 2 + 8;
      if (along < 0 || along > length || Math.abs(aside) >= wanted) continue;
      const shift = ((wanted - Math.abs(aside)) / 3 + 0.5) * (aside < 0 ? -1 : 1);
      for (const [moved, share] of [
        [node, 1],
        [a, -0.5],
        [b, -0.5],
      ]) {
        moved.x -= y * shift * share;
        moved.y += x * shift * share;
      }
      hasMoved = true;
    }
  }
  return hasMoved;
}

/** Moves overlapping nodes apart, and tells whether there were any. */
function separate(nodes) {
  let hasMoved = false;
  eachPair(nodes, (a, b) => {
    const across = (a.width + b.width) / 2 + 10 - Math.abs(a.x - b.x);
    const down = (a.height + b.height) / 2 + 10 - Math.abs(a.y - b.y);
    if (across <= 0 || down <= 0) return;
    const [axis, overlap] = across < down ? ["x", across] : ["y", down];
    const shift = (overlap / 2 + 0.5) * (a[axis] < b[axis] ? -1 : 1);
    a[axis] += shift;
    b[axis] -= shift;
    hasMoved = true;
  });
  return hasMoved;
}
