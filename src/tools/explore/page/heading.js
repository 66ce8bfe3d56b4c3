// The heading that describes the chosen pass.

const MOST_NAMED_FUNCTIONS = 8;

function languageChip(name) {
  const onclick = () => explain(name, data.languages[name]);
  return html("button", { class: "chip", title: `The rules of ${name}`, onclick }, name);
}

/** Buttons that choose those functions. */
function functionChips(names) {
  const chip = (name) => {
    const onclick = () => (byId("dialog").close(), update({ name, place: 0 }));
    return [html("button", { class: "chip", title: `Show ${name}`, onclick }, name), " "];
  };
  const rest = names.length - MOST_NAMED_FUNCTIONS;
  const onclick = () =>
    showDialog(counted(names.length, "function"), div("chips", names.map(chip)));
  return [
    names.slice(0, MOST_NAMED_FUNCTIONS).map(chip),
    rest > 0 && html("button", { class: "chip", onclick }, `and ${rest} more`),
  ];
}

/** For a pass that left the chosen function alone, what it did instead. */
function workElsewhere(stage) {
  if (state.name === null || !sizes[stage.index].isIdle) return null;
  const say = (text, ...more) => html("p", { class: "elsewhere" }, prose(text), more);
  if (sizeOfChange(stage, null).isIdle) return say("It changed nothing in the whole program.");
  const names = changedFunctions(stage);
  if (names.length)
    return say(`It left \`${state.name}\` alone, and changed `, functionChips(names));
  const all = html("button", { class: "chip", onclick: () => update({ name: null }) }, "show all");
  return say(`It left \`${state.name}\` alone, and changed what lies outside the functions: `, all);
}

function countsOf(stage) {
  const counts = Object.entries(stage.counts).filter(([, count]) => count);
  const text = counts.map(([name, count]) => `${name}: ${count}`).join(" · ");
  return text && `${state.name === null ? "Counted" : "In all functions"}: ${text}`;
}

watch(["name", "stage"], () => {
  const stage = currentStage();
  const facts = div(
    "facts",
    html("h2", {}, stage.id),
    span(
      "languages",
      languagesOf(stage).map((name, index) => [index > 0 && " → ", languageChip(name)]),
    ),
    span("", sizes[stage.index].isIdle ? span("faint", "no change") : sizeLabel(stage)),
    span("faint time", timeOf(stage)),
    host.passControl?.(stage),
  );
  const controls = div(
    "controls",
    button("About", "The pass's description and counters (a)", explainPass),
    button("‹", "Previous pass (↑)", ({ shiftKey }) => stepPass(-1, shiftKey)),
    button("›", "Next pass (↓)", ({ shiftKey }) => stepPass(1, shiftKey)),
  );
  const notes = [knownAs(stage), countsOf(stage)].filter(Boolean).join(". ");
  const summary = html(
    "p",
    { class: "summary" },
    prose(stage.summary),
    " ",
    span("known-as", notes),
  );
  // A button that was reached by the keyboard keeps the focus, though it is made again.
  const focused = [...byId("heading").querySelectorAll(".controls *")].indexOf(
    document.activeElement,
  );
  fill(byId("heading"), div("top-line", facts, controls), summary, workElsewhere(stage));
  controls.children[focused]?.focus();
  byId("failure").hidden = !data.failure || (faultyStage !== null && faultyStage !== stage);
});
