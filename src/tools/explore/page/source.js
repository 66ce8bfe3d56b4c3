// The source, in which one line can be lit.

const source = {
  file: files[0],
  rows: null,
  /** The place of the instruction that the stepper has just run, or 0. */
  running: 0,
};

function showFile(file) {
  if (!file) return;
  const render = (index) => {
    const place = file.first + index;
    const isOutside = functions.get(state.name)?.first && !isInside(place, state.name);
    const className = place === source.running ? "ran" : isOutside ? "outside" : "";
    return codeLine(
      place,
      className,
      gutter(place),
      span("", " "),
      coloured(tokenise(file.lines[index])),
    );
  };
  source.rows?.element.remove();
  source.file = file;
  source.rows = new Rows(
    "Source",
    file.lines.length,
    greatest(file.lines.map((it) => it.length)),
    render,
  );
  byId("source").append(source.rows.element);
  byId("file").selectedIndex = files.indexOf(file);
  source.rows.follow();
}

/** Draws the source again, with `place` in view if it is one. */
function showPlace(place) {
  const file = fileAt(place);
  if (file && file !== source.file) showFile(file);
  if (file) source.rows.reveal([place - file.first]);
  source.rows?.redraw();
}

function showRunning(place) {
  source.running = place;
  showPlace(place);
}

/** Lights the next line in a direction that is not blank. */
function stepLine(direction) {
  const { file, rows } = source;
  if (!file) return;
  let index =
    fileAt(state.place) === file ? state.place - file.first + direction : rows.visible()[0];
  while (file.lines[index]?.trim() === "") index += direction;
  if (index in file.lines) light(file.first + index);
}

/** Lights a place. If it lies in another function than the chosen one, that is chosen instead. */
function light(place) {
  const holdsPlace = (chunk) => chunk.lines.some((line) => places[line] === place);
  const stays =
    state.name === null ||
    !place ||
    isInside(place, state.name) ||
    shownChunks(currentStage(), state.name).some(holdsPlace);
  const enclosingFunction = () => [...functions.keys()].find((name) => isInside(place, name)) ?? null;
  update({ place, name: stays ? state.name : enclosingFunction() });
}

watch(["name", "place"], (changed) => {
  const start = changed.includes("name") && functions.get(state.name)?.first;
  showPlace(state.place || start || 0);
  if (!state.place && fileAt(start)) source.rows.scrollTo(start - source.file.first + 2);
  fill(
    byId("source-hint"),
    state.place ? `line ${lineNumber(state.place)} is lit` : "click a line",
  );
});

fill(
  byId("file"),
  files.map((file) => html("option", { title: file.name }, baseName(file.name))),
).hidden = files.length < 2;
byId("file").addEventListener("change", ({ target }) => showFile(files[target.selectedIndex]));

// Any line of code, in any view, lights its place. Selecting text to copy it does not.
document.addEventListener("click", ({ target }) => {
  const place = Number(target.closest("[data-place]")?.dataset.place);
  if (place && getSelection().isCollapsed) light(place === state.place ? 0 : place);
});
