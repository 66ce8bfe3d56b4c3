// Steps through the recorded run, forward and back.

const PLAY_MILLISECONDS = 350;

const placeOfStep = ({ at }) => (at ? places[recording.chunks[at[0]].lines[at[1]]] : 0);
const goToStep = (step) => update({ step: clamp(step, 0, lastStep()) });

let player = 0;

function setPlaying(plays) {
  clearInterval(player);
  if (plays && state.step === lastStep()) goToStep(0);
  const tick = () => (state.step < lastStep() ? goToStep(state.step + 1) : setPlaying(false));
  player = plays ? setInterval(tick, PLAY_MILLISECONDS) : 0;
  if (byId("play")) fill(byId("play"), plays ? "Pause" : "Play");
}

/** The next step in a direction that passes a test, or null. */
function findStep(direction, test) {
  let index = state.step + direction;
  while (index > 0 && index <= lastStep() && !test(index)) index += direction;
  return index > 0 && index <= lastStep() ? index : null;
}

/** Goes to where the run next enters the lit line, or else any other line. */
function jumpInRun(direction) {
  const found = findStep(direction, (index) => {
    const place = placeOfStep(stepAt(index));
    const isWanted = state.place ? place === state.place : place > 0;
    return isWanted && place !== placeOfStep(stepAt(index - 1));
  });
  if (found !== null || !state.place) goToStep(found ?? direction * Infinity);
}

const goToOutput = () => goToStep(findStep(1, (index) => stepAt(index).printed) ?? Infinity);

function stepperView(root) {
  const oninput = ({ target }) => goToStep(target.valueAsNumber);
  const slider = html("input", {
    type: "range",
    min: 0,
    max: lastStep(),
    "aria-label": "Step",
    oninput,
  });
  const [position, remark] = [span("position"), div("remark")];
  const [registers, stack] = ["Registers", "Stack"].map((label) =>
    html("div", { class: "scroll code", tabindex: 0, role: "region", "aria-label": label }),
  );
  registers.style.setProperty("--cell", `${registerColumns()}ch`);
  const output = html("pre", { class: "output scroll", tabindex: 0, "aria-label": "Output" });
  const onclick = () => setPlaying(!player);
  const controls = div(
    "bar stepper",
    button("Start", "To the start (Home)", () => goToStep(0)),
    button("← Back", "One step back (←)", () => goToStep(state.step - 1)),
    button("Step →", "One step forward (→)", () => goToStep(state.step + 1)),
    button("End", "To the end (End)", () => goToStep(Infinity)),
    html("button", { id: "play", title: "Play or pause (space)", onclick }, "Play"),
    span("progress", slider, position),
  );
  const pane = (name, className, body, ...more) =>
    div(`pane ${className}`, div("pane-title", html("h3", {}, name), more), body);
  const instructions = pane("Instructions", "instructions", remark);
  const panes = [
    instructions,
    pane("Registers", "registers", registers),
    pane("Stack", "stack", stack),
    pane("Output", "printed", output, span("end"), [
      button("Next output", "To the next step that prints (o)", goToOutput),
      button("Record from…", "Start the recording elsewhere", offerToRecord),
    ]),
  ];
  const missed =
    recording.missed && `The recording starts with the program, since ${recording.missed}.`;
  fill(root, controls, missed && div("caption missed", prose(missed)), div("machine", panes));

  const { code, lines, rowOf } = instructionList(instructions.clientWidth);
  remark.before(code.element);
  const restep = () => {
    const step = stepAt(state.step);
    slider.value = state.step;
    const [now, last] = [state.step, lastStep()].map((it) => stepNumber(it).toLocaleString("en"));
    fill(position, `step ${now} of ${last}`);
    fill(remark, prose(remarkOnStep()));
    // The next instruction should show too, if it is the one below.
    const row = rowOf(step.at ? step : stepAt(state.step + 1));
    code.reveal([row + 1]);
    code.reveal([row]);
    code.setCursor(-1);
    fill(registers, registerCells());
    fill(stack, stackTable()).scrollTop = stack.scrollHeight;
    fill(output, outputSoFar()).scrollTop = output.scrollHeight;
    showRunning(placeOfStep(step));
  };
  restep();
  return {
    restep,
    jump: jumpInRun,
    relight: () => {
      code.reveal(positions(lines, (line) => state.place > 0 && places[line] === state.place));
      code.redraw();
    },
    pick: (direction) => {
      if (code.cursor < 0) code.cursor = rowOf(stepAt(state.step));
      code.pick(direction, (row) => lines[row]);
    },
    leave: () => (setPlaying(false), showRunning(0)),
  };
}

/** The program's code as a list of that width, with the line of each row and the row of each step. */
function instructionList(width) {
  const lines = [];
  const starts = recording.chunks.map((chunk) => {
    const start = lines.length;
    for (const line of [...chunk.lines, null]) lines.push(line);
    return start;
  });
  const rowOf = (step) => (step?.at ? starts[step.at[0]] + step.at[1] : -1);
  const columns = wrappingAt(width);
  const textsOf = (row) => (lines[row] === null ? [] : [squeezed(texts[lines[row]])]);
  const render = (row) => {
    if (lines[row] === null) return div("line");
    const marks = [
      row === rowOf(stepAt(state.step)) && "ran",
      row === rowOf(stepAt(state.step + 1)) && "next",
    ];
    const content = colouredText(textsOf(row)[0], columns);
    return numberedLine(places[lines[row]], marks.filter(Boolean).join(" "), content);
  };
  return {
    code: new Rows({ label: "Code", count: lines.length, columns, textsOf, render }),
    lines,
    rowOf,
  };
}

function remarkOnStep() {
  const { start, skipped } = stretchOf(state.step);
  if (state.step > start) return stepAt(state.step).remark;
  if (start > 0)
    return `Skipped ${counted(skipped - stepNumber(start - 1), "step")}, to near the first output.`;
  if (recording.from) return `Recorded from ${recording.from}.`;
  return stages.length > 1 ? `The code after \`${stages[recording.stage].id}\`.` : "";
}

/** Offers to start the recording at the lit line or the chosen function. */
function offerToRecord() {
  const file = fileAt(state.place);
  const line = file && `${file === files[0] ? "" : `${file.name}:`}${lineNumber(state.place)}`;
  const starts = [
    line && [line, `line ${lineNumber(state.place)}`],
    state.name !== null && [state.name, state.name],
  ].filter(Boolean);
  const text = "A recording can start where a function or a line first runs.";
  const hint = !starts.length && " Choose a function, or light a line, and it is offered here.";
  const recorder = ([from, label]) =>
    button(`Record from ${label}`, "", () => (byId("dialog").close(), host.record(from)));
  const quoted = (word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const command = ([from]) => `sic explore ${quoted(data.title)} --record-from ${quoted(from)}`;
  const offer = host.record
    ? div("chips", [...starts, [null, "the start"]].map(recorder))
    : html("pre", {}, (starts.length ? starts : [["FUNCTION"], ["LINE"]]).map(command).join("\n"));
  showDialog("Record from", html("p", {}, text, hint), offer);
}
