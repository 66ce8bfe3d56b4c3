// Draws live ranges as bars beside the code.

const MOST_RANGE_LINES = 4000;
/** More variables than this share lanes. */
const MOST_OWN_LANES = 10;

function drawRanges(root, bar, chunk) {
  const { lines, pictures } = chunk;
  if (lines.length > MOST_RANGE_LINES) {
    root.append(div("notice faint", `It has ${counted(lines.length, "line")}, too many to draw.`));
    return;
  }
  const { character, row } = measureCode();
  const { variables } = pictures.variables;
  const lanes =
    variables.length > MOST_OWN_LANES ? sharedLanes(variables) : variables.map((it) => [it]);
  let x = 0;
  const [heads, bars] = [[], []];
  for (const lane of lanes) {
    const width =
      24 +
      0.85 * character * greatest(lane.flatMap((it) => [it.name.length, storageName(it).length - 1]));
    const key = lane[0].storage && html("span", storageLooks(lane[0], "key"), storageName(lane[0]));
    heads.push(html("span", { style: `width: ${width}px` }, key));
    for (const variable of lane) bars.push(drawRange(variable, x + 12, row));
    x += width;
  }
  const bands = svg("g");
  const drawing = svg("svg", { width: x + 8, height: lines.length * row }, bands, bars);
  const code = div("code", div("heads"), lines.map(rangeLine));
  root.append(
    html(
      "div",
      { class: "scroll", tabindex: 0 },
      div("ranges", code, div("lanes", div("heads", heads), drawing)),
    ),
  );

  const legend = `${counted(variables.length, "variable")}, at most ${mostLive(variables)} live at once · ● written · ○ read`;
  bar.append(span("faint", legend));
  return () => {
    const lit = positions(lines, (line) => state.place > 0 && places[line] === state.place);
    fill(
      bands,
      lit.map((at) => svg("rect", { class: "band", y: at * row, width: "100%", height: row })),
    );
  };
}

/** A long line is cut short, to leave room for the bars. */
function rangeLine(line) {
  const isCut = texts[line].length > 40;
  const tokens = tokenise(isCut ? `${texts[line].slice(0, 39)}…` : texts[line]);
  return populate(numberedLine(line, "", coloured(tokens)), { title: isCut && texts[line] });
}

/** Packs variables into as few lanes as keep them apart. Those in one lane have the same storage. */
function sharedLanes(variables) {
  const lanes = [];
  for (const variable of variables.toSorted((a, b) => storageOrder(a) - storageOrder(b))) {
    const halves = variable.live.flatMap(([start, end]) =>
      Array.from({ length: Math.max(1, end - start) }, (_, at) => start + at),
    );
    const fits = (lane) =>
      storageName(lane.members[0]) === storageName(variable) &&
      !halves.some((half) => lane.taken.has(half));
    const lane = lanes.find(fits) ?? lanes[lanes.push({ members: [], taken: new Set() }) - 1];
    lane.members.push(variable);
    for (const half of halves) lane.taken.add(half);
  }
  return lanes.map((lane) => lane.members);
}

function mostLive(variables) {
  const events = variables.flatMap(({ live }) =>
    live.flatMap(([start, end]) => [
      [start, 1],
      [end, -1],
    ]),
  );
  let live = 0;
  return greatest(
    events.sort((a, b) => a[0] - b[0] || a[1] - b[1]).map(([, change]) => (live += change)),
  );
}

function drawRange(variable, x, row) {
  const dot = (className) => (line) =>
    svg("circle", { class: className, cx: x, cy: (line + 0.5) * row, r: 3.5 });
  const bars = variable.live.flatMap(([start, end]) => [
    svg("line", { x1: x, x2: x, y1: (start * row) / 2, y2: (end * row) / 2 }),
    svg("text", { x: x + 8, y: (start * row) / 2 + 0.62 * row }, variable.name),
  ]);
  const title = svg("title", {}, [variable.name, storageName(variable)].filter(Boolean).join(": "));
  return svg(
    "g",
    storageLooks(variable, "range"),
    title,
    bars,
    variable.reads.map(dot("read")),
    variable.writes.map(dot("write")),
  );
}
