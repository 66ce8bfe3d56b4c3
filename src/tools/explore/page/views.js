// The views, and their tabs.
//
// A view draws itself in an element, and may return ways to follow a change without starting again:
// `relight` for the lit line and `restep` for the step. It may also return what keys do in it
// (`jump`, `pick` and `zoom`), and `leave`, which is called before it is replaced.

const picture = (id, title, kind, noun, draw, isOfOne) => ({
  id,
  title,
  kind,
  isOfOne,
  show: pictureView({ kind, noun, draw, isOfOne }),
  isOffered: () => chunks.some((chunk) => chunk.pictures[kind]),
});

const ALL_VIEWS = [
  { id: "changes", title: "Changes", show: changesView, isOffered: () => true },
  { id: "history", title: "One line", show: historyView, isOffered: () => files.length > 0 },
  picture("flow", "Control flow", "flow", "control-flow graph", drawFlow, true),
  picture("ranges", "Live ranges", "variables", "live ranges to show", drawRanges, true),
  picture(
    "interference",
    "Interference",
    "variables",
    "interference graph",
    drawInterference,
    true,
  ),
  picture("frame", "Frames", "frame", "frame yet", drawFrames, false),
  { id: "run", title: "Run", show: stepperView, isOffered: () => recording !== null },
];

/** Those that this compilation has anything to show in. */
let views = [];
/** What the view that is showing returned, and the width that it was drawn for. */
let shownView = {};
let shownWidth = 0;

const viewCalled = (id) => views.find((view) => view.id === id);
const currentView = () => viewCalled(state.view);

/** The stage nearest to `near` at which a view has something to show of the function `name`. */
function stageFor(view, near, name) {
  if (view.id === "run") return stages[recording.stage];
  return (view.kind && stageWithPicture(view.kind, near, name)) ?? near;
}

function openView(view) {
  update({ view: view.id, stage: stageFor(view, currentStage(), state.name).index });
}

function offerViews() {
  views = ALL_VIEWS.filter((view) => view.isOffered());
  const tab = (view, index) =>
    html("button", { title: `Key ${index + 1}`, onclick: () => openView(view) }, view.title);
  fill(byId("tabs"), views.map(tab));
}

function leaveView() {
  shownView.leave?.();
  shownView = {};
}

watch(["view", "stage", "name", "picture", "place", "step"], (changed) => {
  const follow = { place: shownView.relight, step: shownView.restep };
  if (changed.every((part) => follow[part])) {
    changed.forEach((part) => follow[part]());
    return;
  }
  leaveView();
  views.forEach((view, index) => {
    byId("tabs").children[index].ariaCurrent = String(view === currentView());
  });
  byId("heading").hidden = state.view === "run";
  byId("main").dataset.view = state.view;
  shownWidth = byId("view").clientWidth;
  shownView = currentView().show(byId("view"));
});

whenWidthChanges(
  byId("view"),
  () => shownWidth,
  () => announce(["view"]),
);
