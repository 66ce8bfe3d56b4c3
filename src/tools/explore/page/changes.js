// The program before and after a pass: side by side, or in one column where there is no room for two.
//
// A *row* is a `pair` of lines, either of which may be null, and the `side` of it that one column shows.

const LEAST_PANE_COLUMNS = 30;
const SIDE_CLASSES = ["removed", "added"];

const fitsTwoPanes = () => columnsIn(byId("view").clientWidth / 2) >= LEAST_PANE_COLUMNS;
const wantsOneColumn = () => !fitsTwoPanes() || remembered("one-column") === true;
const toggleColumns = () => fitsTwoPanes() && choose("one-column", !wantsOneColumn());

/** Where the reader left this view, so that drawing the same again does not lose the place. */
let leftChanges = null;

function changesView(root) {
  const stage = currentStage();
  const sides = [stages[stage.index - 1], stage.hasOutput && stage];
  const pairs = alignChunks(...sides.map((side) => (side ? shownChunks(side, state.name) : [])));
  if (!pairs.length) {
    const text =
      state.name === null ? "The program is empty." : `There is no \`${state.name}\` here.`;
    fill(root, notice(text));
    return {};
  }
  const isComparison = sides.every(Boolean);
  const differs = ([left, right]) => isComparison && textIds[left] !== textIds[right];
  const isOneColumn = isComparison && wantsOneColumn();
  const rows = isOneColumn ? inOneColumn(pairs, differs) : pairs.map((pair) => ({ pair }));
  const linesOf = ({ pair, side }) =>
    (isOneColumn ? [pair[side]] : pair).filter((it) => it !== null);
  const changed = positions(rows, (row) => differs(row.pair));
  // Where hardly a line survives, marks say nothing. Colours then tell which lines belong together.
  const isTranslation = isComparison && !stage.keepsLanguage && survival(pairs) < 0.5;

  /** The place that was lit when the view last followed it. */
  let litPlace = state.place;
  const ruler = div("ruler");
  const shownSides = isOneColumn ? [1] : positions(sides, Boolean);
  const columns = wrappingAt((root.clientWidth - 16) / shownSides.length);
  const isTinted = isTranslation && !isOneColumn;
  const panes = shownSides.map((side) => {
    const label = isOneColumn ? "Changes" : ["Before", sides[0] ? "After" : "Input"][side];
    const render = (index) => {
      const { pair, side: own = side } = rows[index];
      return changeLine(pair, own, { columns, isTranslation, isTinted, isChanged: differs(pair) });
    };
    const textsOf = (index) => linesOf(rows[index]).map((line) => texts[line]);
    const list = new Rows({ label, count: rows.length, columns, textsOf, render });
    const count = counted(pairs.filter((pair) => pair[side] !== null).length, "line");
    const facts = div(
      "pane-title",
      html("h3", {}, label),
      span("faint", sides[side].language, ` · ${count}`),
    );
    return { list, element: div("pane", !isOneColumn && facts, list.element) };
  });
  const lists = panes.map((pane) => pane.list);
  for (const list of lists) list.group = lists;
  const lead = lists.at(-1);

  // A stretch of changed rows is one stop for `n` and `p`.
  const starts = changed.filter((row, at) => changed[at - 1] !== row - 1);
  const goTo = (row) => {
    lead.setCursor(row);
    lead.reveal([row]);
    revealMarks(lists);
  };
  const jump = (direction) => {
    const here = lead.position();
    const next =
      direction > 0 ? starts.find((it) => it > here) : starts.findLast((it) => it < here);
    if (starts.length) goTo(next ?? starts.at(direction > 0 ? 0 : -1));
  };
  const relight = () => {
    const isLit = (line) => state.place > 0 && places[line] === state.place;
    const lit = positions(rows, (row) => linesOf(row).some(isLit));
    const room = Math.max(rows.length, lead.element.clientHeight / measureCode().row);
    fill(ruler, ticks(isTranslation ? [] : changed, room, ""), ticks(lit, room, "lit"));
    lead.reveal(lit);
    const stays = !lit.length || lit.includes(lead.cursor);
    lead.setCursor(stays ? lead.cursor : (lit.find((row) => lead.isVisible(row)) ?? lit[0]));
    litPlace = state.place;
    return lit.length > 0;
  };
  ruler.addEventListener("click", ({ clientY }) => {
    const { top, height } = ruler.getBoundingClientRect();
    lead.scrollTo(Math.floor(((clientY - top) / height) * rows.length));
  });

  const summary = isTranslation
    ? "Translated: matched by source line"
    : starts.length
      ? counted(starts.length, "change")
      : "No change";
  const bar = changesBar(isComparison && summary, !isTranslation && starts.length > 0 && jump);
  fill(
    root,
    div(
      "panes",
      panes.map((pane) => pane.element),
      ruler,
    ),
    bar,
  );

  const subject = JSON.stringify([stage.id, state.name, isOneColumn]);
  if (leftChanges?.subject === subject && leftChanges.litPlace === litPlace) {
    relight();
    lead.setCursor(leftChanges.cursor);
    lead.scrollTo(leftChanges.top, 0);
  } else if (relight()) {
    revealMarks(lists);
  } else {
    // What a C file includes can take hundreds of lines before its own begin.
    const isOwn = (row) => rows[row].pair.some((line) => fileAt(places[line]));
    const first = changed.find(isOwn) ?? changed[0];
    if (first === undefined || isTranslation) lead.reveal([[...rows.keys()].find(isOwn) ?? 0]);
    else goTo(first);
  }
  return {
    relight,
    jump,
    pick: (direction) =>
      lead.pick(direction, (row) => rows[row].pair[rows[row].side ?? shownSides.at(-1)]),
    leave: () => (leftChanges = { subject, litPlace, cursor: lead.cursor, top: lead.visible()[0] }),
  };
}

/** The rows for one column: what a source line lost, then what it gained. */
function inOneColumn(pairs, differs) {
  const keyOf = (pair) => (differs(pair) ? places[pair[1] ?? pair[0]] : null);
  return runsOf(pairs, keyOf).flatMap((run) => {
    const rowsOf = (side) => run.map((pair) => ({ pair, side }));
    if (!differs(run[0])) return rowsOf(1);
    return [0, 1].flatMap(rowsOf).filter(({ pair, side }) => pair[side] !== null);
  });
}

/** The element for one side of a pair. */
function changeLine(pair, side, { columns, isTranslation, isTinted, isChanged }) {
  const line = pair[side];
  if (line === null) return div(pair[1 - side] === null ? "line" : "line absent");
  const place = places[line];
  const isMarked = isChanged && !isTranslation && !pair.includes(null);
  const content = isMarked
    ? markedPair(texts[pair[0]], texts[pair[1]], columns)[side]
    : colouredText(texts[line], columns);
  if (!isTinted) return numberedLine(place, isChanged ? SIDE_CLASSES[side] : "", content);
  // A lit line would be lost among the colours.
  const tint = fileAt(place) && !state.place ? "hued tinted" : "";
  return populate(numberedLine(place, tint, content), { style: hueOf(place) });
}

function changesBar(summary, jump) {
  return div(
    "bar foot",
    span("faint", summary),
    jump && button("↑", "Previous change (p)", () => jump(-1)),
    jump && button("↓", "Next change (n)", () => jump(1)),
    span("end"),
    summary &&
      fitsTwoPanes() &&
      toggle("One column", "Or side by side (c)", wantsOneColumn(), toggleColumns),
    toggle("Wrap", "Wrap long lines, or scroll sideways (w)", wrapsLines(), toggleWrapping),
  );
}

/** Scrolls sideways to the first word that changed in the cursor's row, if lines do not wrap. */
function revealMarks(lists) {
  const list = lists.findLast((it) => it.sheet.querySelector(".picked .marked"));
  const { element } = list ?? lists[0];
  element.scrollLeft = 0;
  if (list) {
    const { right } = list.sheet.querySelector(".picked .marked").getBoundingClientRect();
    const end = right - element.getBoundingClientRect().left;
    if (end > element.clientWidth) element.scrollLeft = end - 0.75 * element.clientWidth;
  }
  (list ?? lists[0]).scrolled();
}

/** The share of the old lines whose first word is still there, in the line beside them. */
function survival(pairs) {
  const opening = (line) => (line === null ? null : texts[line].match(/\w+|\S/)?.[0]);
  const old = pairs.filter(([left]) => left !== null);
  return old.filter(([left, right]) => opening(left) === opening(right)).length / old.length;
}

/** The marks on the ruler for some rows out of `count`. Those that would overlap are one. */
function ticks(rows, count, className) {
  const slots = Math.min(count, 200);
  const taken = new Set(rows.map((row) => Math.floor((row / count) * slots)));
  const style = (slot) => `top: ${(100 * slot) / slots}%; height: ${100 / slots}%`;
  return [...taken].map((slot) => html("div", { class: className, style: style(slot) }));
}
