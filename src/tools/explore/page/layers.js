// Lays out a directed graph in layers, with all edges but those of loops leading down (Sugiyama's method).
//
// An edge gets a *bend* in each layer that it passes, which takes room there as a node does. An edge
// that leads back also has one beside each of its ends, by which it turns.

const BEND_WIDTH = 4;
const NODE_GAP = 18;

/**
 * Takes nodes with a `width` and a `height`, and edges `from` one node `to` another. Gives each node
 * its `x` (the middle) and `layer`, and each edge `isBack` and its `bends` in the order of travel.
 */
function layOutInLayers(nodes, edges, layerGap) {
  const layers = assignLayers(nodes, edges);
  for (const edge of edges.filter((edge) => !edge.isBack)) routeDown(edge, layers);
  orderLayers(layers);
  // Each is put right beside its loop, so the outer ones go first.
  const length = ({ from, to }) => from.depth - to.depth;
  for (const edge of edges.filter((edge) => edge.isBack).sort((a, b) => length(b) - length(a))) {
    routeBack(edge, layers);
  }
  const width = placeAcross(layers);
  let y = layerGap / 2;
  for (const layer of layers) {
    layer.top = y;
    layer.bottom = y + greatest(layer.items.map((item) => item.height));
    y = layer.bottom + layerGap;
  }
  return { width, height: y - layerGap / 2 };
}

/** Each node goes below all that lead to it, apart from the edges that close a cycle. */
function assignLayers(nodes, edges) {
  for (const node of nodes)
    Object.assign(node, { out: [], above: [], below: [], depth: 0, isNode: true });
  for (const edge of edges) edge.from.out.push(edge);
  const [finished, open, seen] = [[], new Set(), new Set()];
  const visit = (node) => {
    node.rank = seen.size;
    seen.add(node);
    open.add(node);
    for (const edge of node.out) {
      edge.isBack = open.has(edge.to);
      if (!seen.has(edge.to)) visit(edge.to);
    }
    open.delete(node);
    finished.push(node);
  };
  for (const node of nodes) if (!seen.has(node)) visit(node);

  const layers = [];
  for (const node of finished.reverse()) {
    for (const { to } of node.out.filter((edge) => !edge.isBack))
      to.depth = Math.max(to.depth, node.depth + 1);
    node.layer = layers[node.depth] ??= { items: [] };
    node.layer.items.push(node);
  }
  return layers;
}

const newBend = (layer) => ({ layer, width: BEND_WIDTH, height: 0, above: [], below: [] });

/** Makes neighbours of items that follow each other from layer to layer. */
function join(chain) {
  for (let at = 1; at < chain.length; at++) {
    chain[at - 1].below.push(chain[at]);
    chain[at].above.push(chain[at - 1]);
  }
}

function routeDown(edge, layers) {
  const { from, to } = edge;
  edge.bends = layers
    .slice(from.depth + 1, to.depth)
    .map((layer) => ({ ...newBend(layer), rank: to.rank }));
  for (const bend of edge.bends) bend.layer.items.push(bend);
  join([from, ...edge.bends, to]);
}

/** Leads an edge up along the side of its loop, on the side where it starts with less in its way. */
function routeBack(edge, layers) {
  const { from, to } = edge;
  const position = (item) => item.layer.items.indexOf(item);
  const isLeft = position(from) < from.layer.items.length - 1 - position(from);
  const inside = new Set([to]);
  for (const item of inside)
    if (item.layer !== from.layer) item.below.forEach((it) => inside.add(it));

  const outermost = [from];
  for (let row = [from]; row[0].layer !== to.layer;) {
    row = [...new Set(row.flatMap((item) => item.above))].filter((item) => inside.has(item));
    outermost.push(row.sort((a, b) => position(a) - position(b)).at(isLeft ? 0 : -1));
  }
  edge.bends = outermost.map((beside) => {
    const bend = { ...newBend(beside.layer), beside };
    beside.layer.items.splice(position(beside) + (isLeft ? 0 : 1), 0, bend);
    return bend;
  });
  join(edge.bends.toReversed());
}

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

/** Sweeps down and up, and sorts each layer by where its items' neighbours are, so that few edges cross. */
function orderLayers(layers) {
  const sort = (layer, key) => {
    for (const item of layer.items) item.key = key(item);
    layer.items.sort((a, b) => a.key - b.key);
    layer.items.forEach((item, at) => (item.order = (at + 0.5) / layer.items.length));
  };
  const towards = (side) => (item) =>
    item[side].length ? mean(item[side].map((it) => it.order)) : item.order;
  layers.forEach((layer) => sort(layer, (item) => item.rank));
  for (let sweep = 0; sweep < 4; sweep++) {
    layers.toReversed().forEach((layer) => sort(layer, towards("below")));
    layers.forEach((layer) => sort(layer, towards("above")));
  }
}

/** Moves each item towards its neighbours, again and again. Returns the width of the whole. */
function placeAcross(layers) {
  const items = layers.flatMap((layer) => layer.items);
  for (const item of items) item.x = 0;
  const wish = (item) => {
    // Bends pull harder at each other, which keeps long edges straight.
    const pulls = [...item.above, ...item.below].map((it) => [
      it.x,
      item.isNode || it.isNode ? 1 : 6,
    ]);
    pulls.push([item.beside?.x ?? item.x, 0.1]);
    const weight = pulls.reduce((sum, [, pull]) => sum + pull, 0);
    return { weight, x: pulls.reduce((sum, [x, pull]) => sum + x * pull, 0) / weight };
  };
  const iterations = clamp(Math.floor(300000 / items.length), 4, 120);
  for (let iteration = 0; iteration < iterations; iteration++) {
    for (const layer of iteration % 2 ? layers.toReversed() : layers)
      spread(layer.items, layer.items.map(wish));
  }
  const left = items.reduce((least, item) => Math.min(least, item.x - item.width / 2), Infinity);
  for (const item of items) item.x += NODE_GAP - left;
  return greatest(items.map((item) => item.x + item.width / 2)) + NODE_GAP;
}

/** Puts items as near their wishes as their order allows. Those that collide move as one group. */
function spread(items, wishes) {
  const offsets = [];
  const groups = [];
  items.forEach((item, at) => {
    const before = items[at - 1];
    const gap = before?.isNode || item.isNode ? NODE_GAP : NODE_GAP / 2;
    offsets.push(before ? offsets[at - 1] + (before.width + item.width) / 2 + gap : 0);
    let group = { first: at, weight: wishes[at].weight, x: wishes[at].x - offsets[at] };
    while (groups.length && groups.at(-1).x > group.x) {
      const other = groups.pop();
      const weight = other.weight + group.weight;
      group = {
        first: other.first,
        weight,
        x: (other.x * other.weight + group.x * group.weight) / weight,
      };
    }
    groups.push(group);
  });
  groups.forEach(({ first, x }, index) => {
    for (let at = first; at < (groups[index + 1]?.first ?? items.length); at++)
      items[at].x = x + offsets[at];
  });
}
