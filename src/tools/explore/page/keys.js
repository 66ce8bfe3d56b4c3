// The keyboard, and the buttons that change the page's looks.

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

let textScale = 1;

function scaleText(factor) {
  textScale = clamp(textScale * factor, 0.7, 2);
  document.documentElement.style.setProperty("--zoom", textScale);
  redrawAll();
}

function redrawAll() {
  showFile(source.file);
  announce();
}

const isRunning = () => state.view === "run";
const across = (direction, event) =>
  isRunning()
    ? goToStep(state.step + direction * (event.shiftKey ? 10 : 1))
    : stepPass(direction, event.shiftKey);
const toEnd = (last) =>
  isRunning() ? goToStep(last ? Infinity : 0) : update({ stage: last ? stages.length - 1 : 0 });
const sign = (position) => (position ? 1 : -1);

/** Each has its keys, what they do, and a function that takes the key's position among them. */
const BINDINGS = [
  [
    ["ArrowUp", "ArrowDown"],
    "The previous or next pass. With Shift, one that changed something.",
    (at, event) => stepPass(sign(at), event.shiftKey),
  ],
  [
    ["ArrowLeft", "ArrowRight"],
    "The same. In a run, one step, or ten with Shift.",
    (at, event) => across(sign(at), event),
  ],
  [["Home", "End"], "The first or last pass, or step.", toEnd],
  [["k", "j"], "Light the previous or next line of the source.", (at) => stepLine(sign(at))],
  [["Escape"], "Leave a pane or a menu, end a search, or else light no line.", leaveOrUnlight],
  [
    ["p", "n"],
    "The previous or next change. In a run, arrival at the lit line, or at any.",
    (at) => shownView.jump?.(sign(at)),
  ],
  [views.map((_, index) => String(index + 1)), "The views.", (at) => openView(views[at])],
  [[" "], "Play or pause a run.", () => isRunning() && setPlaying(!player)],
  [["f"], "Choose a function.", () => byId("function").focus()],
  [["/"], "Find a pass by any of its names.", () => byId("find").focus()],
  [["h"], "Hide the passes that changed nothing.", () => byId("hide").click()],
  [["a"], "About this pass.", explainPass],
  [["t"], "Light or dark.", toggleTheme],
  [["-", "+"], "Smaller or larger text.", (at) => scaleText(at ? 1.1 : 1 / 1.1)],
  [["?"], "These keys.", showKeys],
];

function leaveOrUnlight() {
  if (document.activeElement === tabbedTo && tabbedTo.matches(".scroll, pre")) tabbedTo.blur();
  else if (wantedName()) clearSearch();
  else light(0);
}

function showKeys() {
  const names = {
    ArrowUp: "↑",
    ArrowDown: "↓",
    ArrowLeft: "←",
    ArrowRight: "→",
    Escape: "Esc",
    " ": "Space",
  };
  const row = ([keys, meaning]) =>
    html(
      "tr",
      {},
      html(
        "td",
        {},
        keys.map((key) => html("kbd", {}, names[key] ?? key)),
      ),
      html("td", {}, meaning),
    );
  showDialog("Keys", html("table", {}, BINDINGS.map(row)));
}

/** What the tab key last led to. The arrows scroll a pane that was reached so, but not one that was clicked. */
let tabbedTo = null;
document.addEventListener("keyup", ({ key, target }) => key === "Tab" && (tabbedTo = target));
document.addEventListener("pointerdown", () => (tabbedTo = null));

/** Whether the focused control, or the browser, has its own use for a key. */
function isTaken({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || byId("dialog").open) return true;
  if (target === byId("find")) return key !== "ArrowUp" && key !== "ArrowDown";
  if (target === tabbedTo && target.matches(".scroll, pre") && /^(Arrow|Home|End)/.test(key))
    return true;
  if (key === " ") return !isRunning() || target.matches("button, input, select");
  return target.matches("select") && key !== "Escape" && key !== "Enter";
}

document.addEventListener("keydown", (event) => {
  if (isTaken(event)) return;
  // Enter and Escape leave a menu, so that the arrows step through the passes again.
  if (event.target.matches("select")) return event.target.blur();
  const binding = BINDINGS.find(([keys]) => keys.includes(event.key));
  if (!binding) return;
  event.preventDefault();
  const [keys, , act] = binding;
  act(keys.indexOf(event.key), event);
});

byId("theme").addEventListener("click", toggleTheme);
byId("smaller").addEventListener("click", () => scaleText(1 / 1.1));
byId("larger").addEventListener("click", () => scaleText(1.1));
byId("help").addEventListener("click", showKeys);
