// The list of passes, and the heading that describes the chosen one.

/** The size of each stage's change to the chosen function. */
let sizes = [];

function duration(nanoseconds) {
  if (nanoseconds >= 1e9) return `${(nanoseconds / 1e9).toFixed(1)} s`;
  if (nanoseconds >= 1e6) return `${(nanoseconds / 1e6).toFixed(nanoseconds < 1e7 ? 1 : 0)} ms`;
  return `${Math.round(nanoseconds / 1e3)} µs`;
}

const timeOf = (stage) => (stage.index && stage.hasOutput ? duration(stage.nanoseconds) : "");

/** The language that a pass reads, if it differs, and the one that it writes. */
const languagesOf = (stage) => [
  ...new Set([(stages[stage.index - 1] ?? stage).language, stage.language]),
];

const knownAs = (stage) =>
  stage.known_as.length ? `Known as: ${stage.known_as.join(", ")}` : "";

function sizeLabel(stage) {
  const { added, removed, isIdle } = sizes[stage.index];
  if (!stage.hasOutput) return [span("minus", "failed")];
  if (isIdle || !stage.index) return [];
  if (!added && !removed) return [span("faint", "moved")];
  return [
    added && span("plus", `+${added}`),
    added && removed && " ",
    removed && span("minus", `−${removed}`),
  ];
}

function passRow(stage) {
  const row = html(
    "button",
    {
      class: "pass",
      tabindex: -1,
      title: [stage.summary, knownAs(stage)].join("\n").trim(),
      onclick: () => update({ stage: stage.index }),
    },
    span("name", stage.pass, stage.run > 1 && span("count", `:${stage.run}`)),
    span("size", sizeLabel(stage)),
    span("time", timeOf(stage)),
    span(
      "summary",
      span("languages", languagesOf(stage).join(" → ")),
      stage.summary.replaceAll("`", ""),
    ),
  );
  row.hidden = !isFound(stage);
  row.classList.toggle("idle", sizes[stage.index].isIdle && stage !== faultyStage);
  row.classList.toggle("at-fault", stage === faultyStage);
  return row;
}

watch(["name"], () => {
  sizes = stages.map((stage) => sizeOfChange(stage, state.name));
  fill(byId("passes"), stages.map(passRow));
  const busy = sizes.slice(1).filter((size) => !size.isIdle).length;
  fill(byId("pass-count"), `${stages.length - 1}, of which ${stages.length - 1 - busy} idle`);
});

watch(["name", "place"], () => {
  const touching = new Set(
    state.place ? historyOf(state.place, state.name).map(({ stage }) => stage.index) : [],
  );
  [...byId("passes").children].forEach((row, index) =>
    row.classList.toggle("touches", touching.has(index)),
  );
});

/** Only the chosen row is a stop for the tab key: the arrows reach the others. */
function showChosenPass() {
  const list = byId("passes");
  const hadFocus = list.contains(document.activeElement);
  [...list.children].forEach((row, index) => {
    row.ariaCurrent = String(index === state.stage);
    row.tabIndex = index === state.stage ? 0 : -1;
  });
  const row = list.children[state.stage];
  const margin = Math.min(1.5 * row.offsetHeight, list.clientHeight / 4);
  const least = row.offsetTop + row.offsetHeight + margin - list.clientHeight;
  list.scrollTop = clamp(list.scrollTop, least, row.offsetTop - margin);
  if (hadFocus) row.focus({ preventScroll: true });
}
watch(["name", "stage"], showChosenPass);

byId("hide").addEventListener("change", ({ target }) => {
  byId("passes").classList.toggle("hiding", target.checked);
  showChosenPass();
});

/** Goes to the next pass of the list in a direction. `skipsIdle` skips those that changed nothing. */
function stepPass(direction, skipsIdle) {
  const hidesIdle = skipsIdle || (byId("hide").checked && !wantedName());
  const skips = (index) =>
    !isFound(stages[index]) || (hidesIdle && sizes[index].isIdle && stages[index] !== faultyStage);
  let index = state.stage + direction;
  while (stages[index] && skips(index)) index += direction;
  if (stages[index]) update({ stage: index });
}

/** An example in a description: a fenced block, or indented lines that follow a blank line. */
const EXAMPLE = /(^```.*\n[^]*?\n```$|(?<=\n\n) {4}.*(?:\n+ {4}.*)*)/m;

function exampleBlock(text) {
  const isFenced = text.startsWith("```");
  const lines = text.split("\n");
  const shown = isFenced ? lines.slice(1, -1) : lines.map((line) => line.slice(4));
  return html("pre", {}, shown.join("\n"));
}

/** Joins lines that were wrapped for a terminal. Paragraphs and list items keep their breaks. */
function paragraphs(text) {
  const unwrapped = text.trim().replace(/(?<=\S)\n *(?![\s]|- |\d+\. )/g, " ");
  return unwrapped && html("p", {}, prose(unwrapped));
}

/** Shows a description. Splitting it leaves the examples at the odd positions. */
function explain(name, about) {
  const parts = about.trim().split(EXAMPLE);
  showDialog(
    name,
    parts.map((part, index) => (index % 2 ? exampleBlock(part) : paragraphs(part))),
  );
}

function languageChip(name) {
  const onclick = () => explain(name, data.languages[name]);
  return html("button", { class: "chip", title: `The rules of ${name}`, onclick }, name);
}

watch(["name", "stage"], () => {
  const stage = currentStage();
  const counts = Object.entries(stage.counts)
    .filter(([, count]) => count)
    .map(([name, count]) => `${name}: ${count}`)
    .join(" · ");
  const facts = div(
    "facts",
    html("h2", {}, stage.id),
    languagesOf(stage).flatMap((name, index) => [index > 0 && "→", languageChip(name)]),
    span("", sizes[stage.index].isIdle ? span("faint", "no change") : sizeLabel(stage)),
    span("faint", timeOf(stage)),
    html(
      "span",
      { class: "faint counts end", title: counts },
      counts && state.name !== null && "in all: ",
      counts,
    ),
    button("About", "The pass's description and counters (a)", explainPass),
  );
  const summary = [prose(stage.summary), " ", span("known-as", knownAs(stage))];
  fill(byId("heading"), facts, html("p", { class: "summary" }, summary));
  byId("failure").hidden = !data.failure || (faultyStage !== null && faultyStage !== stage);
});

function explainPass() {
  const { pass, about, counts } = currentStage();
  const items = Object.entries(counts).map(([name, count]) => `- ${name}: ${count}`);
  explain(pass, [about, knownAs(currentStage()), items.join("\n")].filter(Boolean).join("\n\n"));
}
