// What the reader is looking at. The address's fragment holds it, so a link keeps the place.

const state = {
  /** The position of the chosen pass in `stages`. */
  stage: 0,
  view: "changes",
  /** The name of the chosen function, or null for the whole program. */
  name: null,
  /** The place of the lit source line, or 0. */
  place: 0,
  /** How many steps of the recorded run have been taken. */
  step: 0,
};

const listeners = [];
const currentStage = () => stages[state.stage];

/** Calls `listener` whenever one of those parts of the state changes. */
function watch(parts, listener) {
  listeners.push({ parts, listener });
}

/** Has those that watch any of `changed` draw themselves again. */
function announce(changed = Object.keys(state)) {
  for (const { parts, listener } of listeners) {
    if (parts.some((part) => changed.includes(part))) listener(changed);
  }
}

let linkTimer = 0;

function update(changes) {
  const changed = Object.keys(changes).filter((part) => state[part] !== changes[part]);
  Object.assign(state, changes);
  announce(changed);
  // Browsers refuse to change the address as often as a held key repeats.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", link()), 100);
}

function link() {
  const parts = [["pass", currentStage().id]];
  if (state.view !== "changes") parts.push(["view", state.view]);
  if (state.name !== null) parts.push(["function", state.name]);
  if (state.place) {
    const file = fileAt(state.place);
    if (file !== files[0]) parts.push(["file", file.name]);
    parts.push(["line", lineNumber(state.place)]);
  }
  if (state.step) parts.push(["step", state.step]);
  return `#${new URLSearchParams(parts)}`.replaceAll("%3A", ":");
}

/** The state that the address asks for, given the views there are. What it gets wrong is ignored. */
function linkedState(viewIds) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (key) => Number.parseInt(asked.get(key), 10) || 0;
  const stage = stages.find((stage) => stage.id === asked.get("pass")?.replace(/:1$/, ""));
  const name = asked.get("function") ?? (stage ? null : data.failure?.function);
  const file = files.find((file) => file.name === asked.get("file")) ?? files[0];
  const view = viewIds.includes(asked.get("view")) ? asked.get("view") : "changes";
  const line = number("line");
  return {
    stage: (stage ?? (view === "run" ? stages[recording.stage] : faultyStage) ?? stages[0]).index,
    view,
    name: functions.has(name) ? name : null,
    place: line > 0 && line <= file?.lines.length ? file.first + line - 1 : 0,
    step: clamp(number("step"), 0, recording ? recording.steps.length - 1 : 0),
  };
}
