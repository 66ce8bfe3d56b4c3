// The playground: compiles the draft whenever it changes, and gives the result to the explorer.
//
// The explorer's scripts have run before these modules, and what they declare is global. Its
// `host.js` lists the hooks that are set here.

import { Compiler, compiled } from "./compiler.js";
import { Desk } from "./desk.js";
import { firstDraft, fromLink, keep, linkParts } from "./draft.js";
import { Runs, toggled } from "./runs.js";

/** Keys that follow each other faster than this are compiled together. */
const PAUSE_MILLISECONDS = 30;

const [builder, checker] = [new Compiler(20), new Compiler(60)];
const runs = new Runs(showResults);
const desk = new Desk(change);

let draft = null;
/** The compiler's answers for the draft, or null while there is none: see explore.rs and check.rs. */
let [built, checked] = [null, null];
/** The passes that can be switched off, in the last pipeline that could be read. */
let optional = [];
/** What was wrong with the address, until the draft changes. */
let linkProblem = null;
/** The parameters of an address that was pasted, until its program is there to find its place in. */
let linkedPlace = null;
/** Whether the latest build was asked to record a run, which only the view Run needs. */
let records = false;
let compileTimer = 0;

const isBuilt = () => Boolean(built) && !built.failure && !built.is_refused;
const switchedOff = () => draft.skip.filter((pass) => optional.includes(pass));
const currentRun = () => (isBuilt() ? runs.without(switchedOff()) : null);
const currentMessages = () =>
  [checked, built, currentRun()].map((it) => it?.messages).filter((it) => it?.text);

/** Changes parts of the draft. `isTyped` says that a key did it, so that more may follow. */
function change(parts, isTyped = false) {
  draft = { ...draft, ...parts };
  keep(draft, isTyped);
  desk.show(draft);
  // A recording that starts elsewhere is shown from its first step.
  if (data && "from" in parts) update({ step: 0 });
  updateLink();
  if (Object.keys(parts).some((part) => part !== "skip" && part !== "from")) runs.forget();
  builder.cancel();
  checker.cancel();
  [built, checked, linkProblem] = [null, null, null];
  byId("console").ariaBusy = "true";
  clearTimeout(compileTimer);
  compileTimer = setTimeout(compile, isTyped ? PAUSE_MILLISECONDS : 0);
}

async function compile() {
  const asked = linkedPlace ?? (data ? null : addressParameters());
  records = draft.language === "asm" || (asked ? asked.get("view") : state.view) === "run";
  const answer = await builder.ask({ explore: { ...draft, records } });
  if (!answer) return;
  built = answer;
  if (built.optional?.length || isBuilt()) optional = built.optional;
  // Most keys leave a program that is wrong, so the last that was right stays in view, dimmed.
  if (built.exploration && (isBuilt() || !data)) show(built.exploration);
  else document.body.classList.add("stale");
  askForRuns();
  showResults();
}

watch(["view"], () => {
  if (state.view === "run" && !records && built) compile();
});

// A phone has no room for both the editor and a picture, so opening a picture folds the editor.
let lastView = null;
watch(["view"], () => {
  const opensPicture = state.view !== lastView && currentView().kind;
  const isTyping = document.activeElement.matches("textarea");
  if (opensPicture && narrowScreen.matches && !isTyping) foldPanel("source", true);
  lastView = state.view;
});

function show(exploration) {
  if (!data) openAtTheEnd(exploration);
  document.body.classList.remove("stale");
  document.body.classList.toggle("assembly", draft.language === "asm");
  loadExploration(exploration);
  if (linkedPlace) update(linkedState(linkedPlace));
  linkedPlace = null;
  document.title = "sic playground";
}

/** The first stage only repeats the editor, so an address that names no place opens the last. */
function openAtTheEnd({ stages }) {
  const asked = addressParameters();
  if (asked.has("pass") || asked.has("view")) return;
  asked.set("pass", stages.at(-1).pass);
  history.replaceState(null, "", `#${asked}`);
}

function askForRuns() {
  if (!isBuilt()) return;
  const skip = switchedOff();
  const priced = [...skip, currentStage().pass].filter((pass) => optional.includes(pass));
  runs.want(draft, [skip, ...priced.map((pass) => toggled(skip, pass))]);
}

async function check() {
  checked = { verdict: "running", summary: "Running the program after every pass…" };
  showResults();
  const answer = await checker.ask({ check: draft });
  if (!answer) return;
  checked = answer.failure ? { verdict: "inconclusive", summary: answer.failure } : answer;
  if (checked.exploration) show(checked.exploration);
  foldConsole(false);
  showResults();
}

// The panel of output.

function statusText() {
  if (built.failure) return "Stopped.";
  if (built.is_refused) return "Not compiled.";
  const ran = currentRun();
  if (!ran) return "Running…";
  if (ran.failure) return "The run was stopped.";
  const count = ran.is_complete && ran.instructions;
  return `${count ? `${counted(count, "instruction")}. ` : ""}The program ${ran.ending}.`;
}

/** Why a program that looks like C is refused. Its first error would not say. */
function hintAboutC() {
  const looksLikeC = /^\s*(#\s*include\b|int\s+main\s*\()/m.test(draft.program);
  const hint = "This looks like C, which the playground leaves out. Write Si, or install sic.";
  return built.is_refused && looksLikeC && hint;
}

/** A line of a message. Sentences wrap, but quoted code must stay above its underlines. */
function messageLine(text) {
  const kind = /^[\d ]* \|/.test(text) ? "quoted" : text.match(/^(error|warning)\b/)?.[1];
  return span(kind ?? "", text);
}

function showResults() {
  // What is there stays until its successor is, so that typing makes nothing flicker.
  if (!built) return;
  const ran = currentRun();
  const isRunning = isBuilt() && !ran;
  byId("console").ariaBusy = String(isRunning);
  byId("console").classList.toggle("refused", !isBuilt());
  fill(byId("status"), prose(statusText()));
  if (!isRunning) fill(byId("output"), ran?.output);

  const texts = [
    linkProblem,
    hintAboutC(),
    built.failure,
    ran?.failure,
    ...currentMessages().map((it) => it.text),
  ];
  const joined = [...new Set(texts)].filter(Boolean).join("\n\n");
  fill(byId("messages"), joined.match(/[^\n]*\n|[^\n]+/g)?.map(messageLine));
  desk.mark(currentMessages().flatMap((it) => it.marks));

  const verdict = fill(byId("check-verdict"), checked && prose(checked.summary));
  [verdict.hidden, verdict.className] = [!checked, checked?.verdict ?? ""];
  byId("check").disabled = !isBuilt() || checked?.verdict === "running";
  byId("show-failure").hidden = !built.exploration || !document.body.classList.contains("stale");
  showCosts();
}

const togglePass = (pass) => change({ skip: toggled(draft.skip, pass) });

function showCosts() {
  const skip = draft.language === "asm" ? [] : switchedOff();
  const cost = (pass) => (isBuilt() ? runs.cost(skip, pass) : "");
  const chip = (pass) =>
    html(
      "button",
      { title: "Switch it on again", onclick: () => togglePass(pass) },
      html("s", {}, pass),
      " ",
      span("faint", cost(pass)),
      " ×",
    );
  fill(byId("switched-off"), span("faint", "Switched off:"), skip.map(chip)).hidden = !skip.length;
  if (byId("cost")) fill(byId("cost"), cost(currentStage().pass));
}

host.passControl = ({ pass }) =>
  optional.includes(pass)
    ? html(
        "button",
        {
          id: "switch-off",
          title: "Leave out every run of this pass",
          onclick: () => draft.skip.includes(pass) || togglePass(pass),
        },
        "Switch off ",
        html("span", { id: "cost", class: "faint" }),
      )
    : null;

watch(["name", "stage"], () => {
  askForRuns();
  showCosts();
});

function foldConsole(folds) {
  byId("console").classList.toggle("folded", folds);
  byId("fold-console").ariaExpanded = String(!folds);
}

byId("fold-console").onclick = () => foldConsole(!byId("console").classList.contains("folded"));
byId("check").onclick = check;
byId("show-failure").onclick = () => {
  if (built) show(built.exploration);
  showResults();
};
byId("messages").onclick = () => {
  if (getSelection().isCollapsed) desk.goTo(currentMessages().flatMap((it) => it.marks));
};

// The address.

/** Compressing takes a moment, so until it is done the address has the parts of an earlier draft. */
let ownParts = [];

async function updateLink() {
  const packed = draft;
  const parts = await linkParts(packed);
  if (packed !== draft) return;
  ownParts = parts;
  // Until the explorer has read its place from the address, that must stay as it is.
  if (data || built) saveLink();
}

async function copyLink({ currentTarget: control }) {
  await updateLink();
  const address = new URL(link(), location.href).href;
  try {
    await navigator.clipboard.writeText(address);
    fill(control, "Copied");
    setTimeout(() => fill(control, "Copy link"), 1500);
  } catch {
    showDialog("A link to this", html("p", { id: "link" }, address));
  }
}

function reportLink(problem) {
  linkProblem = `The link cannot be opened: ${problem.message}.`;
  showResults();
}

host.linkParts = () => ownParts;
host.onLink = async (parameters) => {
  try {
    const linked = await fromLink(parameters);
    if (!linked) return;
    change(linked);
    linkedPlace = parameters;
  } catch (problem) {
    reportLink(problem);
  }
};
host.record = (from) => change({ from });
host.showLine = (lines) => desk.showLine(lines);

// The start.

byId("title").after("playground");
byId("source")
  .querySelector(".bar")
  .append(
    html(
      "button",
      {
        id: "copy-link",
        class: "end",
        title: "A link to the program, the pipeline and this place",
        onclick: copyLink,
      },
      "Copy link",
    ),
    html(
      "button",
      {
        id: "show-about",
        onclick: () => showDialog("The playground", byId("about").content.cloneNode(true)),
      },
      "About",
    ),
  );
const openEditor = () => narrowScreen.matches && foldPanel("source", false);
narrowScreen.addEventListener("change", openEditor);
openEditor();
compiled.catch((error) => fill(byId("status"), `The compiler cannot be loaded: ${error.message}.`));

const first = await firstDraft();
change(first.draft);
if (first.problem) reportLink(first.problem);
