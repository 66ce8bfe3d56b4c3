// Draws live ranges as bars beside the code.
//
// The code wraps and the lanes narrow until all of them fit. Names then turn on their sides.

const MOST_RANGE_LINES = 4000;
/** More variables than this share lanes, as do fewer whose names would have no room. */
const MOST_OWN_LANES = 10;
/** In characters of code: the width of the narrowest lane, and of one with room for upright names. */
const LEAST_LANE = 1.7;
const LEAST_NAMED_LANE = 2.4;
const LEAST_RANGE_COLUMNS = 22;
/** The size of a name in a lane, as a share of that of the code. */
const NAME_SIZE = 0.87;

function drawRanges(root, bar, chunk) {
  const { lines, pictures } = chunk;
  if (lines.length > MOST_RANGE_LINES) {
    root.append(notice(`It has ${counted(lines.length, "line")}, too many to draw.`));
    return {};
  }
  const { variables } = pictures.variables;
  const ownLanes = variables.map((variable) => [variable]);
  const shares =
    variables.length > MOST_OWN_LANES ||
    layOutLanes(lines, ownLanes, root.clientWidth - SCROLLBAR_WIDTH).names === "none";
  const lanes = shares ? sharedLanes(variables) : ownLanes;
  bar.append(
    span("faint", `${counted(variables.length, "variable")}, at most ${mostLive(variables)} live`),
  );
  const [scroller, tip] = [pictureScroller("range-sheet"), div("tip")];
  const legend = span("faint", "● written · ○ read · Point at a bar or a name to follow it.");
  root.append(scroller, div("caption", legend, tip));

  const room = () => scroller.offsetWidth - SCROLLBAR_WIDTH;
  let sheet = null;
  // Zooming out makes room for the names, so the sheet is laid out again for each scale.
  const resize = (scale) => {
    sheet = rangeSheet(lines, lanes, room() / Math.min(scale, 1));
    sheet.element.style.zoom = scale;
    // Code that stayed in view would leave the lanes no room.
    sheet.element.classList.toggle("pinned", sheet.codeWidth * scale < 0.7 * room());
    fill(scroller, sheet.element);
    sheet.relight();
  };
  const fitting = () => Math.min(1, room() / layOutLanes(lines, lanes, room()).width);

  const follow = ({ target }) => {
    const name = target.closest?.("[data-variable]")?.dataset.variable;
    const variable = variables.find((it) => it.name === name);
    scroller.classList.toggle("following", Boolean(variable));
    for (const element of scroller.querySelectorAll("[data-variable]")) {
      element.classList.toggle("near", element.dataset.variable === name);
    }
    fill(tip, variable && prose(describeRange(variable)));
  };
  populate(scroller, { onpointerover: follow, onmouseleave: follow });
  const zoomable = makeZoomable(bar, scroller, {
    name: chunk.name,
    resize,
    fitting,
    start: () => 1,
  });
  return { ...zoomable, relight: () => sheet.relight() };
}

function describeRange(variable) {
  const { name, storage, writes, reads } = variable;
  const home =
    storage === "spilled"
      ? " is spilled, and"
      : storage && ` lives in \`${storageName(variable)}\`, and`;
  return `\`${name}\`${home ?? ""} has ${counted(writes.length, "write")} and ${counted(reads.length, "read")}.`;
}

/** Shares a width between the code and the lanes. The result is wider only if it must be. */
function layOutLanes(lines, lanes, room) {
  const { character, margins } = measureCode();
  const longestName = (lane) =>
    greatest(lane.flatMap((it) => [it.name.length, storageName(it).length]));
  const roomy = lanes.map((lane) => 18 + NAME_SIZE * character * longestName(lane));
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const longest = Math.min(60, greatest(lines.map((line) => squeezed(texts[line]).length)));
  const columnsBeside = (lanesWidth) => Math.floor((room - lanesWidth - margins - 4) / character);

  const isRoomy = columnsBeside(sum(roomy)) >= Math.min(longest, 34);
  const wanted = isRoomy ? sum(roomy) : lanes.length * (LEAST_NAMED_LANE + 0.2) * character;
  const columns = Math.min(longest, Math.max(LEAST_RANGE_COLUMNS, columnsBeside(wanted)));
  const codeWidth = columns * character + margins + 2;
  const share = Math.max(LEAST_LANE * character, (room - codeWidth - 2) / lanes.length);
  const widths = isRoomy ? roomy : lanes.map(() => Math.min(share, 5 * character));
  const names = isRoomy ? "level" : share >= LEAST_NAMED_LANE * character ? "upright" : "none";
  return { columns, codeWidth, widths, names, width: codeWidth + sum(widths) };
}

/** The code and its lanes, for a window of that width. */
function rangeSheet(lines, lanes, room) {
  const { columns, codeWidth, widths, names, width } = layOutLanes(lines, lanes, room);
  const tops = [0];
  for (const line of lines) {
    const rows = 1 + lineBreaks(squeezed(texts[line]), columns).length;
    tops.push(tops.at(-1) + rows * measureCode().row);
  }
  /** How far down a half line is. */
  const yOf = (half) => (tops[Math.floor(half / 2)] + tops[Math.ceil(half / 2)]) / 2;

  let x = 0;
  const [heads, bars] = [[], []];
  lanes.forEach((lane, at) => {
    const key = lane[0].storage && html("span", storageLooks(lane[0], "key"), storageName(lane[0]));
    heads.push(html("span", { style: `width: ${widths[at]}px` }, key));
    const starts = lane.flatMap((it) => it.live.map(([start]) => yOf(start))).sort((a, b) => a - b);
    const inset = { level: 9, upright: 6, none: widths[at] / 2 }[names];
    for (const variable of lane)
      bars.push(drawRange(variable, { x: x + inset, yOf, names, starts }));
    x += widths[at];
  });
  const band = (className) => (at) =>
    svg("rect", { class: className, y: tops[at], width: "100%", height: tops[at + 1] - tops[at] });
  const stripes = [...lines.keys()].filter((at) => at % 2).map(band("stripe"));
  const bands = svg("g");
  const drawing = svg(
    "svg",
    { width: width - codeWidth, height: tops.at(-1) },
    stripes,
    bands,
    bars,
  );

  const byName = new Map(lanes.flat().map((variable) => [variable.name, variable]));
  const rows = lines.map((line) => rangeLine(line, columns, byName));
  const code = html("div", { class: "code", style: `width: ${codeWidth}px` }, div("heads"), rows);
  const element = div(`ranges names-${names}`, code, div("lanes", div("heads", heads), drawing));
  element.style.setProperty("--longest-head", greatest(heads.map((it) => it.textContent.length)));
  const isLit = (line) => state.place > 0 && places[line] === state.place;
  return {
    element,
    codeWidth,
    relight: () => fill(bands, positions(lines, isLit).map(band("band"))),
  };
}

/** A line of code, in which each variable is underlined in the colour of its bar. */
function rangeLine(line, columns, variablesByName) {
  const tokens = colouredText(squeezed(texts[line]), columns);
  for (const token of tokens) {
    const variable = variablesByName.get(token.textContent);
    if (variable)
      populate(token, { ...storageLooks(variable, "variable"), "data-variable": variable.name });
  }
  return numberedLine(places[line], "", tokens);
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

/** `starts` has the heights at which the bars of its lane start. */
function drawRange(variable, { x, yOf, names, starts }) {
  const { name, live, reads, writes } = variable;
  const { character, row } = measureCode();
  const label = (top) => {
    if (names === "level") return svg("text", { x: x + 8, y: top + 0.62 * row }, name);
    // A name on its side must end before the next bar's begins.
    const below = starts.find((start) => start > top) ?? Infinity;
    const fits = names === "upright" && top + NAME_SIZE * character * name.length + 4 < below;
    return fits && svg("text", { transform: `translate(${x + 5.5} ${top + 3}) rotate(90)` }, name);
  };
  const bars = live.map(([start, end]) => [
    svg("line", { x1: x, x2: x, y1: yOf(start), y2: yOf(end) }),
    label(yOf(start)),
  ]);
  const dot = (className) => (line) =>
    svg("circle", {
      class: className,
      cx: x,
      cy: yOf(2 * line + 1),
      r: names === "level" ? 3.5 : 3,
    });
  const attributes = { ...storageLooks(variable, "range"), "data-variable": name };
  return svg("g", attributes, bars, reads.map(dot("read")), writes.map(dot("write")));
}
