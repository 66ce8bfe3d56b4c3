// Shows the description of a pass or a language, which was written for a terminal.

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

const knownAs = (stage) => (stage.known_as.length ? `Known as: ${stage.known_as.join(", ")}` : "");

function explainPass() {
  const { pass, about, counts } = currentStage();
  const items = Object.entries(counts).map(([name, count]) => `- ${name}: ${count}`);
  explain(pass, [about, knownAs(currentStage()), items.join("\n")].filter(Boolean).join("\n\n"));
}
