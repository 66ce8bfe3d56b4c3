// What became of one source line: a card for each pass that changed it.

const MOST_CARD_LINES = 40;

function historyView(root) {
  if (!state.place) {
    const onclick = () => (stepLine(1), foldPanel("source", false));
    const text = "Click a line of the source, or press `j`, to follow it through every pass.";
    fill(root, notice(text, button("Light a line", "", onclick)));
    return {};
  }
  const changes = historyOf(state.place, state.name);
  const current = changes.findLast(({ stage }) => stage.index <= state.stage);
  const cards = changes.map((entry) => historyCard(entry, entry === current));
  const list = html("div", { class: "history scroll", tabindex: 0 }, cards);
  const title = html("h3", {}, `What became of line ${lineNumber(state.place)}`);
  fill(
    root,
    div("bar", title, span("faint", `${counted(changes.length, "stage")} changed it`)),
    list,
  );
  list.scrollTop = (cards[changes.indexOf(current)]?.offsetTop ?? 0) - list.clientHeight / 3;

  const jump = (direction) => {
    const ahead = changes.filter(({ stage }) => (stage.index - state.stage) * direction > 0);
    const next = ahead.at(direction > 0 ? 0 : -1);
    if (next) update({ stage: next.stage.index });
  };
  return { jump };
}

function historyCard({ stage, lines, earlier }, isCurrent) {
  const onclick = () => update({ stage: stage.index, view: "changes" });
  const who = html(
    "button",
    { class: "who", onclick },
    html("b", {}, stage.id),
    span("faint", stage.language),
  );
  const shown = lines.slice(0, MOST_CARD_LINES);
  const pairs = alignLines(earlier.slice(0, MOST_CARD_LINES), shown).filter(
    (pair) => pair[1] !== null,
  );
  const rows = pairs.map(([old, line]) => {
    const [before, after] = [old ?? line, line].map((it) => squeezed(texts[it]));
    const isNew = stage.index > 0 && (old === null || before !== after);
    const [, content] = markedPair(before, after);
    return div(isNew ? "line added" : "line", span("sign"), span("text", content));
  });
  const rest = lines.length - shown.length;
  const remark = rest
    ? `and ${counted(rest, "more line")}`
    : !lines.length && "no line stands for it here";
  return div(
    isCurrent ? "card current" : "card",
    who,
    div("code", rows, remark && div("line comment", span("sign"), span("text", remark))),
  );
}
