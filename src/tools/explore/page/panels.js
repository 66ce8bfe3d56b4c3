// Folds the list of passes and the source away, to give the view their room.

const PANELS = ["side", "source"];

/** On so narrow a screen they lie below the view, and at most one is open. layout.css agrees. */
const narrowScreen = matchMedia("(max-width: 760px)");

const isFolded = (id) => byId(id).classList.contains("folded");

function setFolded(id, folds) {
  byId(id).classList.toggle("folded", folds);
  byId(id).querySelector(".fold-panel").ariaExpanded = String(!folds);
}

function foldPanel(id, folds = !isFolded(id)) {
  if (folds === isFolded(id)) return;
  if (narrowScreen.matches) PANELS.forEach((other) => setFolded(other, true));
  else remember(`${id}-folded`, folds);
  setFolded(id, folds);
  // What is out of sight cannot be scrolled.
  if (id === "side" && data) revealChosenPass();
  if (id === "source" && data) showFile(source.file, false);
}

function arrangePanels() {
  for (const id of PANELS) setFolded(id, narrowScreen.matches || !!remembered(`${id}-folded`));
}
arrangePanels();
narrowScreen.addEventListener("change", arrangePanels);

for (const id of PANELS) {
  byId(id)
    .querySelector(".fold-panel")
    .addEventListener("click", () => foldPanel(id));
}
