// The list of passes, folded into the groups of phases.js.

/** The size of each stage's change to the chosen function. */
let sizes = [];
/** The nodes of the list, and the keys of the groups that are open. */
let outline = [];
let openGroups = new Set();
/** The positions of the stages that changed the lit line. */
let touching = new Set();

const isIdle = (stage) => sizes[stage.index].isIdle && stage !== faultyStage;
const holdsChosen = (node) => stagesOf(node).includes(currentStage());

function duration(nanoseconds) {
  if (nanoseconds >= 1e9) return `${(nanoseconds / 1e9).toFixed(1)} s`;
  if (nanoseconds >= 1e6) return `${(nanoseconds / 1e6).toFixed(nanoseconds < 1e7 ? 1 : 0)} ms`;
  return `${Math.round(nanoseconds / 1e3)} µs`;
}

const timeOf = (stage) => (stage.nanoseconds ? duration(stage.nanoseconds) : "");

/** The languages that a node's passes go through, or the first and the last if they are many. */
function languagesOf(node) {
  const own = stagesOf(node);
  const all = [stages[own[0].index - 1] ?? own[0], ...own].map((stage) => stage.language);
  const path = all.filter((name, at) => name !== all[at - 1]);
  return path.length > 3 ? [path[0], path.at(-1)] : path;
}

function sizeLabel(stage) {
  const { added, removed, isIdle } = sizes[stage.index];
  if (!stage.hasOutput) return [span("minus", "failed")];
  if (isIdle || !stage.index) return [];
  if (!added && !removed) return [span("faint", "moved")];
  return [
    added && span("plus", `+${added}`),
    added && removed && " ",
    removed && span("minus", `−${removed}`),
  ];
}

/** The classes that say what a node's passes did. */
function marksOf(node) {
  const own = stagesOf(node);
  const marks = [
    own.every(isIdle) && "idle",
    own.includes(faultyStage) && "at-fault",
    own.some((stage) => touching.has(stage.index)) && "touches",
  ];
  return marks.filter(Boolean).join(" ");
}

/** Only the chosen pass is a stop for the tab key: the arrows reach the others. */
function passRow(stage) {
  const attributes = {
    class: `pass ${marksOf(stage)}`,
    "data-key": stage.id,
    "aria-current": String(holdsChosen(stage)),
    tabindex: holdsChosen(stage) ? 0 : -1,
    title: [languagesOf(stage).join(" → "), stage.summary, knownAs(stage)].join("\n").trim(),
    onclick: () => chooseFromList(stage),
  };
  return html(
    "button",
    attributes,
    span("name", stage.pass, stage.run > 1 && span("count", `:${stage.run}`)),
    span("size", sizeLabel(stage)),
    span("time", timeOf(stage)),
  );
}

function groupRows(node) {
  if (node.kind === "iteration") return [div("iteration", node.title), nodeRows(node.children)];
  const isOpen = openGroups.has(node.key);
  const busy = node.stages.filter((stage) => !isIdle(stage));
  const names = new Set((busy.length ? busy : node.stages).map((stage) => stage.pass));
  const attributes = {
    class: `group-head ${marksOf(node)} ${holdsChosen(node) ? "holds-chosen" : ""}`,
    "data-key": node.key,
    "aria-expanded": String(isOpen),
    title:
      `${node.about}\n${busy.length} of its ${node.stages.length} passes changed the code.`.trim(),
    onclick: () => toggleGroup(node),
  };
  const head = html(
    "button",
    attributes,
    span("title", node.title),
    span("detail", node.kind === "phase" ? languagesOf(node).join(" → ") : [...names].join(", ")),
    node.kind !== "idle" && span("size", `${busy.length}/${node.stages.length}`),
  );
  return div(`group ${node.kind}-group`, head, isOpen && div("members", nodeRows(node.children)));
}

function nodeRows(nodes) {
  const isShown = (node) =>
    !byId("hide").checked || holdsChosen(node) || !stagesOf(node).every(isIdle);
  return nodes.filter(isShown).map((node) => (isGroup(node) ? groupRows(node) : passRow(node)));
}

/** Draws the list. The row with the key `anchor` stays where it is on the screen, if it can. */
function drawPasses(anchor = null) {
  const list = byId("passes");
  const rowFor = (key) => list.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const topOf = (key) => (key === null ? 0 : (rowFor(key)?.getBoundingClientRect().top ?? 0));
  const [top, hadFocus] = [topOf(anchor), list.contains(document.activeElement)];
  fill(list, wantedName() ? foundRows() : nodeRows(outline));
  if (anchor !== null) list.scrollTop += topOf(anchor) - top;
  if (hadFocus) rowFor(anchor ?? currentStage().id)?.focus({ preventScroll: true });
}

function revealChosenPass() {
  const list = byId("passes");
  const row = list.querySelector('.pass[aria-current="true"]');
  if (!row) return;
  const margin = Math.min(2.5 * row.offsetHeight, list.clientHeight / 3);
  const least = row.offsetTop + row.offsetHeight + margin - list.clientHeight;
  list.scrollTop = clamp(list.scrollTop, least, row.offsetTop - margin);
}

/** One phase is open at a time. */
function toggleGroup(node) {
  const wasOpen = openGroups.delete(node.key);
  if (node.kind === "phase") outline.forEach((other) => openGroups.delete(other.key));
  if (!wasOpen) openGroups.add(node.key);
  drawPasses(node.key);
  const opened = byId("passes").querySelector(`[data-key="${CSS.escape(node.key)}"]`);
  opened.parentElement.scrollIntoView({ block: "nearest" });
}

function chooseFromList(stage) {
  // Closing the other groups would move the list under the pointer.
  const [open, { scrollTop }] = [openGroups, byId("passes")];
  update({ stage: stage.index });
  if (narrowScreen.matches) return foldPanel("side", true);
  openGroups = new Set([...openGroups, ...open]);
  drawPasses();
  byId("passes").scrollTop = scrollTop;
}

/** The keys of the groups among `nodes` that hold the chosen pass. */
function groupsAroundChosen(nodes) {
  const around = nodes.find(holdsChosen);
  return isGroup(around) ? [around.key, ...groupsAroundChosen(around.children)] : [];
}

function outlinePasses() {
  outline = byId("hide").checked ? phases() : withIdleFolded(phases(), isIdle);
}

function showChosenPass() {
  openGroups = new Set(groupsAroundChosen(outline));
  drawPasses();
  revealChosenPass();
}

watch(["name"], () => {
  sizes = stages.map((stage) => sizeOfChange(stage, state.name));
  outlinePasses();
  fill(byId("pass-count"), `${stages.length - 1}, ${stages.filter(isIdle).length} idle`);
});

watch(["name", "place"], (changed) => {
  const history = state.place ? historyOf(state.place, state.name) : [];
  touching = new Set(history.map(({ stage }) => stage.index));
  if (!changed.includes("name")) drawPasses();
});

watch(["name", "stage"], showChosenPass);
new ResizeObserver(revealChosenPass).observe(byId("passes"), { box: "border-box" });

byId("hide").addEventListener("change", () => {
  if (!data) return;
  outlinePasses();
  showChosenPass();
});

/** Goes to the next pass of the list in a direction. `skipsIdle` skips those that changed nothing. */
function stepPass(direction, skipsIdle) {
  const hidesIdle = skipsIdle || (byId("hide").checked && !wantedName());
  const ahead = foundStages().filter(
    (stage) => (stage.index - state.stage) * direction > 0 && !(hidesIdle && isIdle(stage)),
  );
  if (ahead.length) update({ stage: ahead.at(direction > 0 ? 0 : -1).index });
}
