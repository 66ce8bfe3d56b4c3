// The box that finds passes by their own names, and by those that textbooks have for them.

/** The words of a name. Case, spaces and hyphens do not matter to a search. */
const wordsOf = (name) => name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const wantedName = () => wordsOf(byId("find").value).join("");

/** Whether the text in the box starts at some word of one of a stage's names. */
function isFound(stage) {
  const wanted = wantedName();
  const matches = (words) => words.some((_, at) => words.slice(at).join("").startsWith(wanted));
  return !wanted || [stage.id, ...stage.known_as].map(wordsOf).some(matches);
}

/** Narrows the list to the passes that are found, and chooses one of them. */
function showFound() {
  const list = byId("passes");
  const found = stages.filter(isFound);
  for (const stage of stages) list.children[stage.index].hidden = !found.includes(stage);
  list.classList.toggle("finding", wantedName() !== "");
  byId("no-match").hidden = found.length > 0;
  if (found.length > 0 && !found.includes(currentStage())) {
    const firstBusy = found.find((stage) => !sizes[stage.index].isIdle);
    update({ stage: (firstBusy ?? found[0]).index });
  }
  showChosenPass();
}

function clearSearch() {
  byId("find").value = "";
  showFound();
}

byId("find").addEventListener("input", showFound);

// Enter leaves the box and keeps the list as it is. Escape also brings back the whole list.
byId("find").addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") clearSearch();
  if (key === "Escape" || key === "Enter") target.blur();
});
