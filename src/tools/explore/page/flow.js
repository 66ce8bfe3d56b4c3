// Draws a control-flow graph.

const MOST_BLOCKS = 600;
/** A longer line is cut short, so that one call does not widen the whole graph. */
const MOST_BLOCK_COLUMNS = 64;
const ARROW = 8;

function drawFlow(root, bar, chunk) {
  const { blocks } = chunk.pictures.flow;
  if (blocks.length > MOST_BLOCKS) {
    const text = `It has ${blocks.length} blocks, too many to draw here.`;
    root.append(notice(`${text} \`--dump-format dot\` writes any graph.`));
    return {};
  }
  const { character, row } = measureCode();
  const nodes = blocks.map((block) => {
    const lines = chunk.lines.slice(...block.lines);
    const columns = Math.min(
      MOST_BLOCK_COLUMNS,
      greatest(lines.map((line) => texts[line].trim().length)),
    );
    return { lines, width: (columns + 2.5) * character + 3, height: lines.length * row + 3 };
  });
  const edges = blocks.flatMap((block, from) => {
    const targets = Map.groupBy(
      block.edges.filter((edge) => nodes[edge.to]),
      (edge) => edge.to,
    );
    const when = (group) =>
      group
        .slice(0, 3)
        .map((edge) => edge.when ?? "")
        .join(",") + (group.length > 3 ? "…" : "");
    return [...targets].map(([to, group]) => ({
      from: nodes[from],
      to: nodes[to],
      when: when(group),
    }));
  });
  const { width, height } = layOutInLayers(nodes, edges, 2.6 * row);
  assignPorts(edges, "from", "startX", (edge) => edge.bends[0] ?? edge.to);
  assignPorts(edges, "to", "endX", (edge) => edge.bends.at(-1) ?? edge.from);

  const isNew = newLines(chunk);
  const drawing = div(
    "drawing code",
    svg(
      "svg",
      { width, height },
      edges.map((edge) => drawEdge(edge, row)),
    ),
    nodes.map((node) => drawBlock(node, isNew)),
  );
  const loops = edges.filter((edge) => edge.isBack).length;
  bar.append(
    span(
      "faint",
      counted(nodes.length, "block"),
      loops > 0 && ` · ${counted(loops, "back edge")}, dashed`,
    ),
  );
  return showCanvas(bar, drawing, { name: chunk.name, width, height, focusX: nodes[0]?.x });
}

/** Tells the lines that the chosen pass wrote, unless it wrote nearly all of them. */
function newLines(chunk) {
  const earlier = named(stages[state.stage - 1]?.chunks ?? [], chunk.name ?? "");
  const known = new Set(earlier.flatMap((it) => it.lines).map((line) => textIds[line]));
  const isRewrite =
    earlier.some((it) => it.pictures.flow) &&
    chunk.lines.filter((line) => known.has(textIds[line])).length > chunk.lines.length / 3;
  return (line) => isRewrite && !known.has(textIds[line]);
}

function drawBlock({ lines, x, width, height, layer }, isNew) {
  const style = `left: ${x - width / 2}px; top: ${layer.top}px; width: ${width}px; height: ${height}px`;
  const rows = lines.map((line, at) => {
    const whole = at ? texts[line].trim() : texts[line];
    const isCut = whole.length > MOST_BLOCK_COLUMNS;
    const text = isCut ? `${whole.slice(0, MOST_BLOCK_COLUMNS - 1)}…` : whole;
    // An instruction is known by its indentation, which would only take room here.
    const tokens = at ? tokenise(` ${text}`).slice(1) : tokenise(text);
    return populate(codeLine(places[line], isNew(line) ? "added" : "", coloured(tokens)), {
      title: isCut && whole,
    });
  });
  return html("div", { class: "block", style }, rows);
}

/** Spreads the edges at one side of each block, in the order of where they go. */
function assignPorts(edges, end, port, neighbour) {
  for (const [node, group] of Map.groupBy(edges, (edge) => edge[end])) {
    group.sort((a, b) => neighbour(a).x - neighbour(b).x);
    group.forEach(
      (edge, at) => (edge[port] = node.x + node.width * ((at + 1) / (group.length + 1) - 0.5)),
    );
  }
}

function drawEdge({ from, to, bends, isBack, when, startX, endX }, row) {
  let [x, y] = [startX, from.layer.bottom];
  let path = `M ${x} ${from.layer.top + from.height} V ${y}`;
  /** A curve that leaves upright and arrives upright, each time going down (1) or up (-1). */
  const curve = (nextX, nextY, leaving, arriving) => {
    const reach = leaving === arriving ? Math.abs(nextY - y) / 2 : 1.2 * row;
    path += ` C ${x} ${y + leaving * reach} ${nextX} ${nextY - arriving * reach} ${nextX} ${nextY}`;
    [x, y] = [nextX, nextY];
  };
  const direction = isBack ? -1 : 1;
  bends.forEach(({ x: bendX, layer }, at) => {
    curve(bendX, isBack ? layer.bottom : layer.top, at ? direction : 1, direction);
    y = isBack ? layer.top : layer.bottom;
    path += ` V ${y}`;
  });
  const tip = to.layer.top;
  curve(endX, tip - ARROW, direction, 1);
  // The label goes on the side that the edge turns away from.
  const isLeft = startX < (bends[0]?.x ?? endX);
  const label = {
    x: startX + (isLeft ? -5 : 5),
    y: from.layer.top + from.height + 0.65 * row,
    "text-anchor": isLeft && "end",
  };
  return svg(
    "g",
    { class: `edge ${isBack ? "back" : ["true", "false"].includes(when) ? when : ""}` },
    svg("path", { d: path }),
    svg("polygon", {
      points: `${endX},${tip} ${endX - 4.5},${tip - ARROW - 1} ${endX + 4.5},${tip - ARROW - 1}`,
    }),
    when && svg("text", label, when),
  );
}
