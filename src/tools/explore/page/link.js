// Keeps the state in the address's fragment, so that a link leads to a place, and Back to the last.

/** Marks the entries of the history that this page wrote. */
const OWN_ENTRY = "explorer";

/** A run with no passes before it is all that there is to see. */
const defaultView = () => (stages.length === 1 && recording ? "run" : "changes");

/** The state, as keys and values. */
function placeParts() {
  const parts = [["pass", currentStage().id]];
  if (state.view !== defaultView()) parts.push(["view", state.view]);
  if (state.name !== null) parts.push(["function", state.name]);
  const isChosenPicture = state.picture !== null && state.picture !== state.name;
  if (isChosenPicture && currentView().isOfOne) parts.push(["picture", state.picture]);
  if (state.place) {
    const file = fileAt(state.place);
    if (file !== files[0]) parts.push(["file", file.name]);
    parts.push(["line", lineNumber(state.place)]);
  }
  if (state.step) parts.push(["step", state.step]);
  return parts;
}

function link() {
  const parts = [...(data ? placeParts() : []), ...(host.linkParts?.() ?? [])];
  return `#${new URLSearchParams(parts)}`.replaceAll("%3A", ":");
}

const addressParameters = () => new URLSearchParams(location.hash.slice(1));

/** The state that some parameters ask for. What they get wrong is ignored. */
function linkedState(asked) {
  const number = (key) => Number.parseInt(asked.get(key), 10) || 0;
  const pass = asked.get("pass")?.replace(/:1$/, "");
  const named = stages.find((stage) => stage.id === pass) ?? stageKnownAs(pass ?? "");
  const wanted = asked.get("function") ?? (named ? null : data.failure?.function);
  const name = functions.has(wanted) ? wanted : null;
  const file = files.find((file) => file.name === asked.get("file")) ?? files[0];
  const view = [asked.get("view"), defaultView()].map(viewCalled).find(Boolean);
  const stage = named ?? stageFor(view, faultyStage ?? stages[0], name);
  const line = number("line");
  return {
    stage: stage.index,
    view: view.id,
    name,
    picture: asked.get("picture"),
    place: line > 0 && line <= file?.lines.length ? file.first + line - 1 : 0,
    step: clamp(number("step"), 0, recording ? recording.steps.length - 1 : 0),
  };
}

/** The address that the current entry is about to get, and the timer for that. */
let pending = null;

function writePending() {
  if (pending) history.replaceState(OWN_ENTRY, "", pending.address);
  dropPending();
}

function dropPending() {
  clearTimeout(pending?.timer);
  pending = null;
}

/** Rewrites the current entry soon: browsers refuse to do that as often as a held key repeats. */
function saveLink() {
  dropPending();
  // A needless write could fall on the entry that a second Back is just going to.
  if (history.state === OWN_ENTRY && link() === location.hash) return;
  pending = { address: link(), timer: setTimeout(writePending, 100) };
}

let isKeyHeld = false;
addEventListener("keydown", ({ repeat }) => (isKeyHeld = repeat), { capture: true });
for (const kind of ["keyup", "pointerdown"]) addEventListener(kind, () => (isKeyHeld = false));

/** Adds an entry to the history. All the places that a held key passes share one. */
function visitLink() {
  if (isKeyHeld) return saveLink();
  writePending();
  if (link() !== location.hash) history.pushState(OWN_ENTRY, "", link());
}

addEventListener("popstate", () => {
  dropPending();
  if (history.state !== OWN_ENTRY) host.onLink?.(addressParameters());
  if (!data) return;
  Object.assign(state, linkedState(addressParameters()));
  announce();
  saveLink();
});
