// The source, in which one line can be lit.

const source = {
  file: null,
  rows: null,
  /** The width of the panel that `rows` was made for. */
  width: 0,
  /** The place of the instruction that the stepper has just run, or 0. */
  running: 0,
};

/** Draws a file. If it `wasInSight` already, the same line stays at the top. */
function showFile(file, wasInSight = file?.name === source.file?.name) {
  const top = wasInSight && source.rows ? source.rows.visible()[0] : null;
  source.rows?.element.remove();
  Object.assign(source, { file, rows: null, width: byId("source").clientWidth });
  if (!file) return;
  const columns = wrappingAt(source.width);
  const render = (index) => {
    const place = file.first + index;
    const isOutside = functions.get(state.name)?.first && !isInside(place, state.name);
    const className = place === source.running ? "ran" : isOutside ? "outside" : "";
    return numberedLine(place, className, colouredText(file.lines[index], columns));
  };
  const textsOf = (index) => [file.lines[index]];
  source.rows = new Rows({ label: "Source", count: file.lines.length, columns, textsOf, render });
  byId("source").append(source.rows.element);
  byId("file").selectedIndex = files.indexOf(file);
  const wanted = [source.running, state.place, functions.get(state.name)?.first];
  const place = wanted.find((it) => fileAt(it) === file) ?? file.first;
  if (top === null) source.rows.scrollTo(place - file.first);
  else source.rows.scrollTo(top, 0);
}

/** Draws the source again, with `place` in view if it is one. `reveal` says that it was asked for. */
function showPlace(place, reveal = false) {
  const file = fileAt(place);
  if (reveal && file) foldPanel("source", false);
  if (file && file !== source.file) showFile(file);
  if (file) source.rows.reveal([place - file.first]);
  source.rows?.redraw();
  const number = (it) => (it && fileAt(it) === files[0] ? lineNumber(it) : 0);
  host.showLine?.({ lit: number(state.place), running: number(source.running), reveal });
}

function showRunning(place) {
  source.running = place;
  showPlace(place);
}

/** Brings the lit line into sight, and draws the eye to it. */
function revealLit() {
  showPlace(state.place, true);
  source.rows?.element.querySelector(".lit")?.classList.add("flash");
}

/** Lights the next line in a direction that is not blank. The first is the chosen function's own. */
function stepLine(direction) {
  const start = functions.get(state.name)?.first;
  if (!state.place && fileAt(start)) return light(start);
  const file = fileAt(state.place) ?? source.file;
  if (!file) return;
  let index = state.place ? state.place - file.first + direction : source.rows.visible()[0];
  while (file.lines[index]?.trim() === "") index += direction;
  if (index in file.lines) light(file.first + index);
}

/** Lights a place. If it lies in another function than the chosen one, that is chosen instead. */
function light(place) {
  const holdsPlace = (chunk) => chunk.lines.some((line) => places[line] === place);
  const stays =
    state.name === null ||
    isInside(place, state.name) ||
    (hasFunctions(currentStage()) && shownChunks(currentStage(), state.name).some(holdsPlace));
  const enclosing = !stays && [...functions.keys()].find((name) => isInside(place, name));
  update({ place, name: enclosing || state.name });
}

/** Lights the source of a line in a view. The view goes on showing the same function. */
const lightFromCode = (place) => update({ place });

watch(["data"], () => {
  const option = (file) => html("option", { title: file.name }, baseName(file.name));
  fill(byId("file"), files.map(option)).hidden = files.length < 2;
  source.running = 0;
  showFile(files.find((file) => file.name === source.file?.name) ?? files[0]);
});

watch(["name", "place"], (changed) => {
  const start = changed.includes("name") && functions.get(state.name)?.first;
  showPlace(state.place || start || 0);
  if (!state.place && fileAt(start)) source.rows.scrollTo(start - source.file.first, 0.1);
  fill(
    byId("source-hint"),
    state.place ? `line ${lineNumber(state.place)} is lit` : "click a line",
  );
});

byId("file").addEventListener("change", ({ target }) => showFile(files[target.selectedIndex]));
whenWidthChanges(
  byId("source"),
  () => source.width,
  () => showFile(source.file),
);

// A click on a line of code lights its place, but selecting text to copy it does not. A second click
// puts the light out in the source, and shows the source anywhere else.
document.addEventListener("click", (event) => {
  // A list has drawn its rows again by now, so only the event knows where the line was.
  const path = event.composedPath();
  const place = Number(path.find((it) => it.dataset?.place)?.dataset.place);
  if (!place || !getSelection().isCollapsed) return;
  if (path.includes(byId("source"))) light(place === state.place ? 0 : place);
  else if (place === state.place) revealLit();
  else lightFromCode(place);
});
