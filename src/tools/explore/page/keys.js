// The keyboard, and the buttons that change the page's looks.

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
  [
    ["K", "J"],
    "Pick the previous or next line of the code in view, and light its source.",
    (at) => shownView.pick?.(sign(at)),
  ],
  [["Enter"], "Show the lit line in the source.", revealLit],
  [["Escape"], "Leave a pane or a menu, end a search, or else light no line.", leaveOrUnlight],
  [
    ["p", "n"],
    "The previous or next change. In a run, arrival at the lit line, or at any.",
    (at) => (shownView.jump ? shownView.jump(sign(at)) : stepPass(sign(at), true)),
  ],
  [[..."1234567"], "The views.", (at) => views[at] && openView(views[at])],
  [[" "], "Play or pause a run.", () => setPlaying(!player)],
  [["o"], "In a run, the next step that prints.", () => isRunning() && goToOutput()],
  [
    ["[", "]", "0"],
    "Zoom a picture out or in, or fit it.",
    (at) => shownView.zoom?.([1 / ZOOM_STEP, ZOOM_STEP][at]),
  ],
  [["f"], "Choose a function.", () => byId("function").focus()],
  [["/"], "Find a pass by any of its names.", startSearch],
  [["h"], "Hide the passes that changed nothing.", () => byId("hide").click()],
  [["a"], "About this pass.", explainPass],
  [["l", "s"], "Fold or unfold the list of passes, or the source.", (at) => foldPanel(PANELS[at])],
  [["c"], "Changes in one column, or side by side.", toggleColumns],
  [["w"], "Wrap long lines, or scroll sideways.", toggleWrapping],
  [["t"], "Light or dark.", toggleTheme],
  [["-", "+"], "Smaller or larger text.", (at) => scaleText(at ? 1.1 : 1 / 1.1)],
  [["?"], "These keys.", showKeys],
];

function leaveOrUnlight() {
  if (document.activeElement === tabbedTo) tabbedTo.blur();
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

/** What the tab key last led to. A control that was reached so takes its keys, but not one that was clicked. */
let tabbedTo = null;
let isPointing = false;
document.addEventListener("keyup", ({ key, target }) => key === "Tab" && (tabbedTo = target));
document.addEventListener("pointerdown", () => ([tabbedTo, isPointing] = [null, true]));

// After a choice with the pointer, the arrows should step through the passes, and not through the menu.
document.addEventListener("change", ({ target }) => {
  if (isPointing && target.matches("select")) target.blur();
});

/** Whether the focused control, or the browser, has its own use for a key. */
function isTaken({ target, key, ctrlKey, metaKey, altKey, defaultPrevented }) {
  if (!data || ctrlKey || metaKey || altKey || defaultPrevented) return true;
  if (document.querySelector("dialog[open]")) return true;
  if (target === byId("find")) return key !== "ArrowUp" && key !== "ArrowDown";
  const isForText = "textarea, input:not([type=range], [type=checkbox])";
  if (target.isContentEditable || target.matches(isForText)) return true;
  if (target.matches("select")) return key !== "Escape" && key !== "Enter";
  if (target.matches(".scroll, pre") && /^(Arrow|Home|End)/.test(key)) return target === tabbedTo;
  const isPressed = tabbedTo !== null && target.matches("button, input, a, summary");
  return key === " " ? isPressed || !isRunning() : key === "Enter" && isPressed;
}

document.addEventListener("keydown", (event) => {
  isPointing = false;
  if (isTaken(event)) return;
  // Enter and Escape leave a menu, so that the arrows step through the passes again.
  if (event.target.matches("select")) return event.target.blur();
  const binding = BINDINGS.find(([keys]) => keys.includes(event.key));
  if (!binding) return;
  event.preventDefault();
  // Firefox would press the button that was last clicked, as the key comes up.
  if (event.key === " ") event.target.blur();
  const [keys, , act] = binding;
  act(keys.indexOf(event.key), event);
});

byId("theme").addEventListener("click", toggleTheme);
byId("smaller").addEventListener("click", () => scaleText(1 / 1.1));
byId("larger").addEventListener("click", () => scaleText(1.1));
byId("help").addEventListener("click", showKeys);
