// Fills in the header, and opens the page where its address says, or on the pass at fault.

const shortTitle = baseName(data.title);
document.title = `${shortTitle} · sic explore`;
populate(byId("title"), { title: data.title }, [shortTitle]);
document.body.style.setProperty(
  "--digits",
  String(greatest(files.map((file) => file.lines.length))).length,
);

const functionNames = [null, ...functions.keys()];
const chooser = fill(
  byId("function"),
  functionNames.map((name) => html("option", {}, name ?? "All functions")),
);
chooser.hidden = functions.size === 0;
let isChosenByPointer = false;
chooser.addEventListener("pointerdown", () => (isChosenByPointer = true));
chooser.addEventListener("keydown", () => (isChosenByPointer = false));
chooser.addEventListener("change", () => {
  update({ name: functionNames[chooser.selectedIndex], place: 0 });
  // Otherwise the arrows would go on to choose functions, and not passes.
  if (isChosenByPointer) chooser.blur();
});
watch(["name"], () => (chooser.selectedIndex = functionNames.indexOf(state.name)));

const verdict = byId("verdict");
verdict.hidden = !data.failure && !data.checked;
if (data.failure) {
  fill(byId("failure"), data.failure.message);
  populate(verdict, { class: "failed", title: "Show what went wrong" }, [
    faultyStage ? `✗ ${faultyStage.id}` : "✗ failed",
  ]);
  verdict.addEventListener("click", () =>
    update({ stage: faultyStage?.index ?? state.stage, view: "changes" }),
  );
} else {
  fill(verdict, "✓ checked");
  const text =
    "Every pass kept the rules of its language, and what the program does on this input.";
  verdict.addEventListener("click", () => showDialog("Checked", html("p", {}, text)));
}

function openLink() {
  Object.assign(state, linkedState(views.map((view) => view.id)));
  redrawAll();
}
openLink();
addEventListener("hashchange", openLink);

// The size of the text follows that of the window, and the rows have measured it.
let resizeTimer = 0;
addEventListener("resize", () => {
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(() => measureCode().row !== source.rows?.height && redrawAll(), 150);
});
