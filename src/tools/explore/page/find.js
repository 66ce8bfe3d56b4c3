// The box that finds passes by their own names, and by those that textbooks have for them.

/** The words of a name. Case, spaces, hyphens and -ize for -ise do not matter to a search. */
const wordsOf = (name) =>
  name
    .toLowerCase()
    .replaceAll("iz", "is")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

const wantedName = () => wordsOf(byId("find").value).join("");
const namesOf = (stage) => [stage.id, ...stage.known_as];

/** Whether `wanted` starts at some word of a text. */
const startsAtWord = (wanted) => (text) =>
  wordsOf(text).some((_, at, words) => words.slice(at).join("").startsWith(wanted));

/** The stages with a name that fits the text in the box, or else those whose summary does. */
function foundStages() {
  if (!wantedName()) return stages;
  const fits = startsAtWord(wantedName());
  const named = stages.filter((stage) => namesOf(stage).some(fits));
  return named.length ? named : stages.filter((stage) => fits(stage.summary));
}

/** The first stage that has that whole name, so that a link may say `pass=licm`. */
function stageKnownAs(name) {
  const spelling = (text) => wordsOf(text).join("");
  return stages.find((stage) => stage.known_as.some((it) => spelling(it) === spelling(name)));
}

/** The runs of each pass that is found, below the name by which it was found. */
function foundRows() {
  const fits = startsAtWord(wantedName());
  return [...Map.groupBy(foundStages(), (stage) => stage.pass).values()].map((runs) => {
    const reason = runs[0].known_as.find(fits) ?? runs[0].summary;
    return [div("found", prose(reason)), runs.map(passRow)];
  });
}

/** Narrows the list to the passes that are found, and chooses one of them. */
function showFound() {
  if (!data) return;
  const found = foundStages();
  byId("no-match").hidden = found.length > 0;
  if (found.length > 0 && !found.includes(currentStage())) {
    update({ stage: (found.find((stage) => !isIdle(stage)) ?? found[0]).index });
  }
  showChosenPass();
}

function startSearch() {
  foldPanel("side", false);
  byId("find").select();
  byId("find").focus();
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
