// Steps through the recorded run, forward and back.

const PLAY_MILLISECONDS = 350;

const steps = (recording?.steps ?? []).map(([at, changes, stack, remark, printed]) => ({
  at,
  changes: recording.changes[changes],
  stack: recording.stacks[stack],
  remark,
  printed,
}));

const placeOfStep = ({ at }) => (at ? places[recording.chunks[at[0]].lines[at[1]]] : 0);
const goToStep = (step) => update({ step: clamp(step, 0, steps.length - 1) });

let player = 0;

function setPlaying(plays) {
  clearInterval(player);
  const tick = () => (state.step < steps.length - 1 ? goToStep(state.step + 1) : setPlaying(false));
  player = plays ? setInterval(tick, PLAY_MILLISECONDS) : 0;
  if (byId("play")) fill(byId("play"), plays ? "Pause" : "Play");
}

/** Goes to where the run next enters the lit line, or else any other line. */
function jumpInRun(direction) {
  const enters = (index) => {
    const place = placeOfStep(steps[index]);
    return (
      place > 0 &&
      place !== placeOfStep(steps[index - 1]) &&
      (!state.place || place === state.place)
    );
  };
  let index = state.step + direction;
  while (index > 0 && index < steps.length && !enters(index)) index += direction;
  if (!state.place || (index > 0 && index < steps.length)) goToStep(index);
}

function stepperView(root) {
  const lines = [];
  const starts = recording.chunks.map((chunk) => {
    const start = lines.length;
    for (const line of [...chunk.lines, null]) lines.push(line);
    return start;
  });
  const rowOf = (step) => (step?.at ? starts[step.at[0]] + step.at[1] : -1);
  const code = new Rows("Code", lines.length, widest(lines), (row) => {
    if (lines[row] === null) return div("line");
    const marks = [
      row === rowOf(steps[state.step]) && "ran",
      row === rowOf(steps[state.step + 1]) && "next",
    ];
    // Three panes share the width, so there is little room for indentation.
    const content = coloured(tokenise(texts[lines[row]].replace(/^\s+/, " ")));
    return numberedLine(lines[row], marks.filter(Boolean).join(" "), content);
  });

  const oninput = ({ target }) => goToStep(target.valueAsNumber);
  const slider = html("input", {
    type: "range",
    min: 0,
    max: steps.length - 1,
    "aria-label": "Step",
    oninput,
  });
  const [position, remark] = [span("position"), span("faint")];
  const [registers, stack] = ["Registers", "Stack"].map((label) =>
    html("div", { class: "scroll code", tabindex: 0, role: "region", "aria-label": label }),
  );
  const output = html("pre", { class: "output", tabindex: 0, "aria-label": "Output" });
  const controls = div(
    "bar stepper",
    button("Start", "To the start (Home)", () => goToStep(0)),
    button("← Back", "One step back (←)", () => goToStep(state.step - 1)),
    button("Step →", "One step forward (→)", () => goToStep(state.step + 1)),
    button("End", "To the end (End)", () => goToStep(Infinity)),
    html(
      "button",
      { id: "play", title: "Play or pause (space)", onclick: () => setPlaying(!player) },
      "Play",
    ),
    slider,
    position,
  );
  const pane = (name, body, ...more) =>
    div(`pane ${name.toLowerCase()}`, div("bar", html("h3", {}, name), more), body);
  const panes = [
    pane("Instructions", code.element, remark),
    pane("Registers", registers),
    pane("Stack", stack),
  ];
  fill(root, controls, div("panes", panes), output);

  const restep = () => {
    const step = steps[state.step];
    slider.value = state.step;
    fill(position, `step ${state.step} of ${steps.length - 1}`);
    fill(remark, step.remark || `after ${stages[recording.stage].id}`);
    // The next instruction should show too, if it is the one below.
    const row = rowOf(state.step ? step : steps[1]);
    code.reveal([row + 1]);
    code.reveal([row]);
    code.redraw();
    fill(registers, registerTable());
    fill(stack, stackTable()).scrollTop = stack.scrollHeight;
    const printed = steps
      .slice(0, state.step + 1)
      .map((it) => it.printed)
      .join("");
    const ending =
      state.step === steps.length - 1 && div("comment", `The program ${recording.ending}.`);
    fill(
      output,
      printed || (!ending && span("comment", "Nothing has been printed yet.")),
      ending,
    ).scrollTop = output.scrollHeight;
    showRunning(placeOfStep(step));
  };
  restep();
  const leave = () => (setPlaying(false), showRunning(0));
  return { restep, leave, jump: jumpInRun, relight: () => code.redraw() };
}

function registerTable() {
  const values = new Map();
  for (let index = 0; index <= state.step; index++) {
    for (const [name, value] of steps[index].changes) values.set(name, value);
  }
  const changed = new Set(state.step ? steps[state.step].changes.map(([name]) => name) : []);
  const rows = [...values].map(([name, value]) => {
    const isUndefined = value === "?";
    const cell = html(
      "td",
      { class: isUndefined ? "value faint" : "value", title: isUndefined && "Undefined" },
      value,
    );
    return html(
      "tr",
      { class: changed.has(name) && !isUndefined && "changed" },
      html("td", { class: "register" }, name),
      cell,
    );
  });
  return html("table", { class: "state" }, rows);
}

function stackTable() {
  const rowsOf = (step) => expand(step.stack).map((id) => recording.rows[id]);
  const earlier = new Map(
    rowsOf(steps[Math.max(0, state.step - 1)]).map((row) => [row.address, row.value]),
  );
  const names = recording.chunks.map((chunk) => chunk.name);
  const rows = rowsOf(steps[state.step]).flatMap(({ frame, address, value, label, pointers }) => {
    const cell = (className, text) => html("td", { class: className }, text);
    const start = html(
      "tr",
      { class: "start hued", style: hueOf(names.indexOf(frame) + 2) },
      html("th", { colspan: 4 }, frame),
    );
    const row = html(
      "tr",
      { class: value && earlier.get(address) !== value && "changed" },
      cell("pointers value", pointers && `${pointers} →`),
      // The high digits are the same all over the stack.
      html("td", { class: "faint", title: address }, address && `…${address.slice(-4)}`),
      cell("value", value),
      cell(value ? "what" : "what comment", label),
    );
    return frame ? [start, row] : [row];
  });
  return html("table", { class: "state" }, rows);
}
