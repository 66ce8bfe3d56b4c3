// What the reader is looking at, and who must draw again when that changes.

const state = {
  /** The position of the chosen pass in `stages`. */
  stage: 0,
  view: "changes",
  /** The name of the chosen function, or null for the whole program. */
  name: null,
  /** The function whose picture was drawn last. */
  picture: null,
  /** The place of the lit source line, or 0. */
  place: 0,
  /** The position of the current step in the recording. */
  step: 0,
};

const listeners = [];
const currentStage = () => stages[state.stage];

/** Calls `listener` whenever one of those parts of the state changes, or "data" is loaded. */
function watch(parts, listener) {
  listeners.push({ parts, listener });
}

/** Has those that watch any of `changed` draw themselves again. */
function announce(changed = Object.keys(state)) {
  if (!data) return;
  for (const { parts, listener } of listeners) {
    if (parts.some((part) => changed.includes(part))) listener(changed);
  }
}

function update(changes) {
  // The run is of one stage, so choosing another leaves it.
  const leavesRun = state.view === "run" && (changes.stage ?? state.stage) !== state.stage;
  const wanted = leavesRun ? { view: "changes", ...changes } : changes;
  const changed = Object.keys(wanted).filter((part) => state[part] !== wanted[part]);
  if (!changed.length) return;
  Object.assign(state, wanted);
  announce(changed);
  // Back should not have to undo each step of a run.
  if (changed.some((part) => part !== "step")) visitLink();
  else saveLink();
}
