// Fills in the header, and opens the page where its address says, or on the pass at fault.

const chooser = byId("function");
const functionNames = () => [null, ...functions.keys()];

watch(["data"], () => {
  const title = baseName(data.title);
  document.title = `${title} · sic explore`;
  populate(fill(byId("title"), title), { title: data.title });
  const option = (name) => html("option", {}, name ?? "All functions");
  fill(chooser, functionNames().map(option)).hidden = functions.size === 0;

  fill(byId("failure"), data.failure?.message);
  const verdict = fill(
    byId("verdict"),
    data.failure ? `✗ ${faultyStage?.id ?? "failed"}` : "✓ checked",
  );
  verdict.hidden = !data.failure && !data.checked;
  verdict.classList.toggle("failed", Boolean(data.failure));
});

watch(["name"], () => (chooser.selectedIndex = functionNames().indexOf(state.name)));
chooser.addEventListener("change", () =>
  update({ name: functionNames()[chooser.selectedIndex], place: 0 }),
);

byId("verdict").addEventListener("click", () => {
  const text =
    "Every pass kept the rules of its language, and what the program does on this input.";
  if (data.failure) update({ stage: faultyStage?.index ?? state.stage, view: "changes" });
  else showDialog("Checked", html("p", {}, text));
});

/** Where the reader was when a compilation failed: the parts of a link, and the passes up to there. */
let interruptedPlace = null;

/** Shows a compilation, at the place where the reader was in the one before, if there was one. */
function loadExploration(exploration) {
  const passesSoFar = () => stages.slice(0, state.stage + 1).map((stage) => stage.id);
  const here = data && (interruptedPlace ?? { parts: placeParts(), passes: passesSoFar() });
  leaveView();
  readModel(exploration);
  offerViews();
  const digits = String(greatest(files.map((file) => file.lines.length))).length;
  document.body.style.setProperty("--digits", digits);
  codeSize = null;

  const asked = here ? new URLSearchParams(here.parts) : addressParameters();
  interruptedPlace = here && data.failure ? here : null;
  if (interruptedPlace && faultyStage) {
    for (const key of ["pass", "view"]) asked.delete(key);
  } else if (here) {
    const ids = new Set(stages.map((stage) => stage.id));
    asked.set(
      "pass",
      here.passes.findLast((id) => ids.has(id)),
    );
  }
  Object.assign(state, linkedState(asked));
  announce(["data", ...Object.keys(state)]);
  saveLink();
}

/** Draws everything again, for text of another size. */
function redrawAll() {
  codeSize = null;
  if (!data) return;
  showFile(source.file);
  announce(["view"]);
  revealChosenPass();
}

// The size of the text follows that of the window.
addEventListener("resize", () => {
  const before = JSON.stringify(measureCode());
  codeSize = null;
  if (JSON.stringify(measureCode()) !== before) redrawAll();
});

const embedded = JSON.parse(byId("data").textContent);
if (embedded) loadExploration(embedded);
