// The program before and after a pass, side by side.

function changesView(root) {
  const stage = currentStage();
  const earlier = stages[stage.index - 1];
  const sides = [
    { title: "Before", stage: earlier, className: "removed" },
    { title: earlier ? "After" : "Input", stage: stage.hasOutput && stage, className: "added" },
  ];
  const isComparison = sides.every((side) => side.stage);
  const [before, after] = sides.map((side) =>
    side.stage ? shownChunks(side.stage, state.name) : [],
  );
  const pairs = alignChunks(before, after);
  if (!pairs.length) {
    fill(
      root,
      div(
        "notice faint",
        state.name === null
          ? "The program is empty."
          : prose(`There is no \`${state.name}\` here.`),
      ),
    );
    return {};
  }
  const differs = ([left, right]) => isComparison && textIds[left] !== textIds[right];

  const changed = positions(pairs, differs);
  // Where hardly a line survives, marks say nothing. Colours then tell which lines belong together.
  const isTranslation =
    isComparison && earlier.language !== stage.language && survival(pairs) < 0.5;

  const render = (index, which) => {
    const pair = pairs[index];
    const line = pair[which];
    if (line === null) return div(pair[1 - which] === null ? "line" : "line absent");
    if (isTranslation) {
      // A lit line would be lost among the colours.
      const tint = fileAt(places[line]) && !state.place ? "hued tinted" : "";
      return populate(numberedLine(line, tint), { style: hueOf(places[line]) });
    }
    if (!differs(pair)) return numberedLine(line);
    const content = pair.includes(null)
      ? undefined
      : markedPair(texts[pair[0]], texts[pair[1]])[which];
    return numberedLine(line, sides[which].className, content);
  };
  const panes = sides.flatMap(({ title, stage }, which) => {
    if (!stage) return [];
    const lines = pairs.map((pair) => pair[which]);
    const rows = new Rows(title, pairs.length, widest(lines), (index) => render(index, which));
    const count = counted(lines.filter((line) => line !== null).length, "line");
    const bar = div("bar", html("h3", {}, title), span("faint", `${stage.language} · ${count}`));
    return [{ rows, bar, element: div("pane", bar, rows.element) }];
  });
  const lead = panes.at(-1).rows;
  scrollTogether(panes.map((pane) => pane.rows));

  // A stretch of changed rows is one stop for `n` and `p`.
  const starts = changed.filter((row, at) => changed[at - 1] !== row - 1);
  let stop = 0;
  const jump = (direction) => {
    if (!starts.length) return;
    stop = (stop + direction + starts.length) % starts.length;
    lead.scrollTo(starts[stop]);
  };
  if (isTranslation) {
    panes.at(-1).bar.append(span("faint end", "translated: matched by source line"));
  } else if (starts.length) {
    const buttons = [
      button("↑", "Previous change (p)", () => jump(-1)),
      button("↓", "Next change (n)", () => jump(1)),
    ];
    populate(panes.at(-1).bar, {}, [span("faint end", counted(starts.length, "change")), buttons]);
  }

  const ruler = div("ruler");
  ruler.addEventListener("click", ({ clientY }) => {
    const { top, height } = ruler.getBoundingClientRect();
    lead.scrollTo(Math.floor(((clientY - top) / height) * pairs.length));
  });
  const relight = () => {
    const isLit = (line) => state.place > 0 && places[line] === state.place;
    const lit = positions(pairs, (pair) => pair.some(isLit));
    const room = Math.max(pairs.length, lead.element.clientHeight / lead.height);
    fill(ruler, ticks(isTranslation ? [] : changed, room, ""), ticks(lit, room, "lit"));
    lead.reveal(lit);
    panes.forEach((pane) => pane.rows.redraw());
    return lit.length > 0;
  };

  fill(
    root,
    div(
      "panes",
      panes.map((pane) => pane.element),
      ruler,
    ),
  );
  // What a C file includes can take hundreds of lines before its own begin.
  const isOwn = (row) => pairs[row].some((line) => fileAt(places[line]));
  const ownRows = [...pairs.keys()].filter(isOwn);
  if (!relight()) lead.reveal([changed.find(isOwn) ?? changed[0] ?? (ownRows[0] || 0)]);
  return { relight, jump };
}

/** The share of the old lines whose first word is still there, in the line beside them. */
function survival(pairs) {
  const opening = (line) => (line === null ? null : texts[line].match(/\w+|\S/)?.[0]);
  const old = pairs.filter(([left]) => left !== null);
  return old.filter(([left, right]) => opening(left) === opening(right)).length / old.length;
}

function scrollTogether(lists) {
  for (const rows of lists) {
    // Scroll events come a frame late, so every move of one list moves the others at once.
    const follow = rows.follow.bind(rows);
    let last = 0;
    rows.follow = () => {
      follow();
      if (last === rows.element.scrollTop) return;
      last = rows.element.scrollTop;
      for (const other of lists.filter((other) => other !== rows)) {
        other.element.scrollTop = last;
        other.follow();
      }
    };
  }
}

/** The marks on the ruler for some rows out of `count`. Those that would overlap are one. */
function ticks(rows, count, className) {
  const slots = Math.min(count, 200);
  const taken = new Set(rows.map((row) => Math.floor((row / count) * slots)));
  const style = (slot) => `top: ${(100 * slot) / slots}%; height: ${100 / slots}%`;
  return [...taken].map((slot) => html("div", { class: className, style: style(slot) }));
}
