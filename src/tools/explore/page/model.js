// The compilation, from the data that explorer.rs writes.
//
// A *line* is a position in `texts` and `places`. A *place* is a line of the source, or 0 for none.
// A *chunk* is a function, or what stands between two. Stages share lines and chunks.

/** All of these are set by `readModel`. */
let data = null;
let texts, places, textIds, chunks, stages, files, functions, recording, faultyStage;

function readModel(exploration) {
  data = exploration;
  texts = data.lines.map(([text]) => withoutTabs(text));
  places = data.lines.map(([, place]) => place);
  textIds = readTextIds();
  chunks = data.chunks.map(readChunk);
  stages = readStages();
  files = data.files.map(readFile);
  functions = readFunctions();
  recording = data.run?.steps.length ? { ...data.run, chunks: chunksOf(data.run.chunks) } : null;
  faultyStage = stages[data.failure?.stage] ?? null;
}

/** A browser would count tab stops from the gutter, and not from the start of the text. */
const withoutTabs = (line) =>
  line.split("\t").reduce((text, part) => text + " ".repeat(4 - (text.length % 4)) + part);

/** For each line, a number that stands for its text alone. */
function readTextIds() {
  const known = new Map();
  return texts.map((text, line) => known.get(text) ?? (known.set(text, line), line));
}

/** Lists are stored as runs: a first number, then a length. */
function expand(runs) {
  const numbers = [];
  for (let at = 0; at < runs.length; at += 2) {
    for (let step = 0; step < runs[at + 1]; step++) numbers.push(runs[at] + step);
  }
  return numbers;
}

const readChunk = (chunk) => ({
  name: chunk.function,
  lines: expand(chunk.lines),
  pictures: Object.fromEntries(
    chunk.pictures.map((id) => [data.pictures[id].kind, data.pictures[id]]),
  ),
});
const chunksOf = (runs) => expand(runs).map((id) => chunks[id]);

function readStages() {
  const byFile = Map.groupBy(data.parts, (part) => part.file);
  const parts = data.parts.map((it) => ({ ...it, isRepeated: byFile.get(it.file).length > 1 }));
  const runs = new Map();
  return data.stages.map((stage, index) => {
    const run = (runs.get(stage.pass) ?? 0) + 1;
    runs.set(stage.pass, run);
    const about = data.abouts[stage.about].trim();
    return {
      ...stage,
      index,
      run,
      about,
      // As `--dump-after` names it.
      id: run > 1 ? `${stage.pass}:${run}` : stage.pass,
      summary: about.split(/\n\s*\n/)[0].replace(/\s+/g, " "),
      parts: stage.parts.map((part) => parts[part]),
      keepsLanguage: stage.language === data.stages[index - 1]?.language,
      hasOutput: stage.chunks !== null,
      chunks: chunksOf(stage.chunks ?? []),
      sketches: chunksOf(stage.sketches),
    };
  });
}

const readFile = (file) => ({
  ...file,
  lines: file.text.replace(/\n$/, "").split("\n").map(withoutTabs),
});
const fileAt = (place) =>
  files.find((file) => place >= file.first && place < file.first + file.lines.length);
const lineNumber = (place) => place - fileAt(place).first + 1;

/** The places that each function's source takes, by name. Those from system headers are left out. */
function readFunctions() {
  const found = new Map();
  for (const { name, lines } of chunks) {
    if (name === null || found.has(name)) continue;
    const head = places[lines[0]];
    const file = fileAt(head);
    if (head && !file) continue;
    const own = lines.map((line) => places[line]).filter((place) => file && fileAt(place) === file);
    found.set(name, { first: head, last: greatest(own) });
  }
  return found;
}

const isInside = (place, name) =>
  place > 0 && place >= functions.get(name)?.first && place <= functions.get(name).last;

/** A pass that derives one function's name from another's adds to it after a `$`. */
const stem = (name) => name.split("$")[0].replace(/\.[1-9]\d*$/, "");

/** Those of some chunks that are the function `name`, or else have its stem. */
function named(candidates, name) {
  const exact = candidates.filter((chunk) => chunk.name === name);
  return exact.length
    ? exact
    : candidates.filter((it) => it.name !== null && stem(it.name) === stem(name));
}

const hasFunctions = (stage) => stage.chunks.some((chunk) => chunk.name !== null);

/** The chunks of a stage that belong to the function `name`, or all of them if that is null. */
function shownChunks(stage, name) {
  if (name === null) return stage.chunks;
  if (hasFunctions(stage)) return named(stage.chunks, name);
  // Text and tokens know no functions, but their lines have places.
  const all = stage.chunks.flatMap((chunk) => chunk.lines);
  const lines = all.filter((line) => isInside(places[line], name));
  return lines.length ? [{ name: null, lines, pictures: {} }] : stage.chunks;
}

/** How many lines a stage's pass added and removed in a function, and whether it did anything. */
function sizeOfChange(stage, name) {
  if (stage.index === 0 || !stage.hasOutput) return { added: 0, removed: 0, isIdle: false };
  const [before, after] = [stages[stage.index - 1], stage].map((it) => shownChunks(it, name));
  const only = (own, others) => {
    const shared = new Set(others);
    return own.filter((chunk) => !shared.has(chunk)).flatMap((chunk) => chunk.lines);
  };
  const [old, fresh] = [only(before, after), only(after, before)];
  const balance = new Map();
  for (const line of old) balance.set(textIds[line], (balance.get(textIds[line]) ?? 0) - 1);
  for (const line of fresh) balance.set(textIds[line], (balance.get(textIds[line]) ?? 0) + 1);
  let [added, removed] = [0, 0];
  for (const count of balance.values()) count > 0 ? (added += count) : (removed -= count);
  const isIdle =
    old.length === fresh.length && old.every((line, at) => textIds[line] === textIds[fresh[at]]);
  return { added, removed, isIdle };
}

/** The names of the functions that a stage's pass changed, added or removed. */
function changedFunctions(stage) {
  const earlier = stages[stage.index - 1];
  if (!earlier || !stage.hasOutput || ![earlier, stage].every(hasFunctions)) return [];
  const [before, after] = [earlier, stage].map((it) => Map.groupBy(it.chunks, ({ name }) => name));
  const wording = (list = []) => String(list.flatMap((it) => it.lines).map((it) => textIds[it]));
  const differs = (name) =>
    before.get(name)?.[0] !== after.get(name)?.[0] &&
    wording(before.get(name)) !== wording(after.get(name));
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => functions.has(name) && differs(name),
  );
}

/** The stages that changed what a source line has become in a function, each with the lines for it. */
function historyOf(place, name) {
  const found = new Map(
    chunks.map((it) => [it, it.lines.filter((line) => places[line] === place)]),
  );
  const wording = (lines) => lines.map((line) => texts[line].trim()).join("\n");
  const history = [];
  let earlier = [];
  for (const stage of stages.filter((stage) => stage.hasOutput)) {
    const searched =
      name !== null && hasFunctions(stage) ? named(stage.chunks, name) : stage.chunks;
    const lines = searched.flatMap((chunk) => found.get(chunk));
    if (wording(lines) !== wording(earlier)) history.push({ stage, lines, earlier });
    earlier = lines;
  }
  return history;
}
