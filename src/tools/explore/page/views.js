// The views, and their tabs.
//
// A view draws itself in an element, and may return ways to follow a change without starting again:
// `relight` for the lit line, `restep` for the step, `jump` for the keys n and p, and `leave`.

const picture = (id, title, options) => ({
  id,
  title,
  kind: options.kind,
  show: pictureView(options),
  isOffered: chunks.some((chunk) => chunk.pictures[options.kind]),
});

const views = [
  { id: "changes", title: "Changes", show: changesView, isOffered: true },
  { id: "history", title: "One line", show: historyView, isOffered: files.length > 0 },
  picture("flow", "Control flow", { kind: "flow", noun: "control-flow graph", draw: drawFlow }),
  picture("ranges", "Live ranges", {
    kind: "variables",
    noun: "live ranges to show",
    draw: drawRanges,
  }),
  picture("interference", "Interference", {
    kind: "variables",
    noun: "interference graph",
    draw: drawInterference,
  }),
  picture("frame", "Frames", { kind: "frame", noun: "frame", draw: drawFrames, showsAll: true }),
  { id: "run", title: "Run", show: stepperView, isOffered: recording !== null },
].filter((view) => view.isOffered);

/** What the view that is showing returned. */
let shownView = {};

/** Opens a view, at a stage that has something to show in it. */
function openView(view) {
  const stage =
    view.id === "run" ? stages[recording.stage] : view.kind && stageWithPicture(view.kind);
  update({ view: view.id, stage: stage?.index ?? state.stage });
}

fill(
  byId("tabs"),
  views.map((view, index) =>
    html("button", { title: `Key ${index + 1}`, onclick: () => openView(view) }, view.title),
  ),
);

watch(["view", "stage", "name", "place", "step"], (changed) => {
  const follow = { place: shownView.relight, step: shownView.restep };
  if (changed.every((part) => follow[part])) {
    changed.forEach((part) => follow[part]());
    return;
  }
  shownView.leave?.();
  const view = views.find(({ id }) => id === state.view);
  views.forEach(
    (each, index) => (byId("tabs").children[index].ariaCurrent = String(each === view)),
  );
  byId("heading").hidden = view.id === "run";
  shownView = view.show(byId("view"));
});

// The run is of one stage, so choosing another leaves it.
watch(["stage"], (changed) => {
  if (state.view === "run" && !changed.includes("view")) update({ view: "changes" });
});
