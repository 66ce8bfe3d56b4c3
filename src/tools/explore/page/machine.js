// The state of the machine at one step of the recording: its registers, its stack and its output.
//
// A recording is one or two *stretches* of the run. Each starts with the whole state.

function stepAt(index) {
  if (!recording.steps[index]) return null;
  const [at, changes, stack, remark, printed] = recording.steps[index];
  return {
    at,
    changes: recording.changes[changes],
    stack: recording.stacks[stack],
    remark,
    printed,
  };
}

const lastStep = () => recording.steps.length - 1;

/** The stretch that a step lies in: the position of its `start`, and the steps `skipped` before it. */
function stretchOf(index) {
  const [start, skipped] = recording.stretches.findLast(([start]) => start <= index);
  return { start, skipped };
}

/** How many steps the program has taken by then, recorded or not. */
function stepNumber(index) {
  const { start, skipped } = stretchOf(index);
  return skipped + index - start;
}

/** The step before this one, unless this one starts a stretch. */
const earlierStep = () =>
  stretchOf(state.step).start < state.step ? stepAt(state.step - 1) : null;

/** A longer value, such as a vector, takes a whole row of the registers. */
const MOST_NARROW_VALUE = 18;

/** How many characters a register and its value may need. All get that many, so none ever moves. */
function registerColumns() {
  const changes = recording.changes.flat().filter(([name]) => name !== "flags");
  const narrow = changes.filter(([, value]) => value.length <= MOST_NARROW_VALUE);
  return greatest(narrow.map(([name, value]) => name.length + value.length)) + 2;
}

function registerCells() {
  const values = new Map();
  for (let index = stretchOf(state.step).start; index <= state.step; index++) {
    for (const [name, value] of stepAt(index).changes) values.set(name, value);
  }
  const changed = new Set(earlierStep() ? stepAt(state.step).changes.map(([name]) => name) : []);
  return [...values].map(([name, value]) => {
    const marks = [
      value === "?" ? "undefined" : changed.has(name) && "changed",
      value.length > (name === "flags" ? 10 : MOST_NARROW_VALUE) && "wide",
    ];
    const attributes = {
      class: marks.filter(Boolean).join(" "),
      title: value === "?" && "Undefined",
    };
    return html("div", attributes, span("register", name), span("value", value));
  });
}

function stackTable() {
  const rowsOf = (step) => expand(step.stack).map((id) => recording.rows[id]);
  const step = stepAt(state.step);
  const earlier = new Map(rowsOf(earlierStep() ?? step).map((row) => [row.address, row.value]));
  const names = recording.chunks.map((chunk) => chunk.name);
  const rows = rowsOf(step).flatMap(({ frame, address, value, label, pointers }) => {
    const cell = (className, text) => html("td", { class: className }, text);
    const start = html(
      "tr",
      { class: "start hued", style: hueOf(names.indexOf(frame) + 2) },
      html("th", { colspan: 3 }, frame),
    );
    const row = html(
      "tr",
      { class: value && earlier.get(address) !== value && "changed" },
      // The high digits are the same all over the stack.
      html("td", { class: "faint", title: address }, address && `…${address.slice(-4)}`),
      cell("value", value),
      cell(value ? "what" : "what comment", [
        pointers && span("pointers", `← ${pointers} `),
        label,
      ]),
    );
    return frame ? [start, row] : [row];
  });
  return html("table", { class: "state" }, rows);
}

/** What has been printed so far. After the last step, also what becomes of the program. */
function outputSoFar() {
  const printed = recording.steps.slice(0, state.step + 1).map((_, index) => stepAt(index).printed);
  if (state.step < lastStep()) {
    return printed.join("") || span("comment", "Nothing has been printed yet.");
  }
  return [
    printed.join(""),
    span("later", recording.later_output),
    span("minus", recording.errors),
    div("comment", prose(`The program ${recording.ending}.`)),
  ];
}
