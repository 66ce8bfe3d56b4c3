// The source panel, with an editor each for the program, the pipeline and the input.

import {
  LANGUAGES,
  exampleOf,
  examples,
  fromExample,
  lastTyped,
  pipelineOf,
  pipelines,
} from "./draft.js";
import { Editor } from "./editor.js";

const TITLES = { program: "Program", pipeline: "Pipeline", input: "Input" };
/** The value of the choice that brings back what the user typed last. */
const OWN = "own";

const option = (value, text, disabled = false) =>
  Object.assign(html("option", {}, text), { value, disabled });

export class Desk {
  #tab = "program";

  /** `change(parts, isTyped)` is told of what the user changes in the draft. */
  constructor(change) {
    const editor = (part, options) =>
      new Editor({
        label: TITLES[part],
        onInput: (text) => change({ [part]: text }, true),
        ...options,
      });
    this.editors = {
      program: editor("program", { onLine: toggleLight }),
      pipeline: editor("pipeline"),
      input: editor("input", { isPlain: true, placeholder: "The program's standard input" }),
    };
    const menu = (id, label, choose, ...options) =>
      html(
        "select",
        {
          id,
          "aria-label": label,
          title: label,
          onchange: ({ target }) => change(choose(target.value), false),
        },
        options,
      );

    this.examples = menu(
      "examples",
      "Examples",
      (name) => (name === OWN ? lastTyped() : fromExample(examples.find((it) => it.name === name))),
      option("", "Examples", true),
      option(OWN, "What I typed last"),
      examples.map(({ name, about }) => option(name, `${name}: ${about}`)),
    );
    this.menus = {
      program: menu(
        "language",
        "Language",
        (language) => ({ language }),
        Object.entries(LANGUAGES).map(([language, title]) => option(language, title)),
        option("c", "C (left out)", true),
      ),
      pipeline: menu(
        "pipelines",
        "Built-in pipelines",
        (name) => ({ pipeline: pipelines[name] }),
        option("", "edited", true),
        Object.keys(pipelines).map((name) => option(name, name)),
      ),
    };
    this.tabs = Object.fromEntries(
      Object.entries(TITLES).map(([part, title]) => [
        part,
        html("button", { onclick: () => this.open(part) }, title),
      ]),
    );
    this.footnote = html(
      "p",
      { id: "no-c", class: "faint" },
      "C is left out: it needs the system's headers and library.",
    );

    byId("file").before(this.examples);
    byId("source")
      .querySelector(".bar")
      .after(
        html(
          "nav",
          { id: "desk", class: "bar" },
          Object.values(this.tabs),
          span("end"),
          byId("file"),
          Object.values(this.menus),
        ),
        ...Object.values(this.editors).map((it) => it.element),
        this.footnote,
      );
    // An imported file cannot be edited, so the explorer shows it as it always does.
    new MutationObserver(() => this.#arrange()).observe(byId("source"), { childList: true });
    byId("file").addEventListener("change", () => this.open("program"));
    this.#arrange();
  }

  open(part) {
    this.#tab = part;
    this.#arrange();
  }

  #arrange() {
    // The stepper may come to another file, but must not take the editor away from who types in it.
    const isTyping = document.activeElement === this.editors.program.area;
    const isElsewhere = Boolean(source.file) && source.file !== files[0];
    const showsImport = this.#tab === "program" && isElsewhere && !isTyping;
    if (isTyping) byId("file").selectedIndex = 0;
    const wasHidden = !byId("source").classList.contains("imported");
    byId("source").classList.toggle("imported", showsImport);
    byId("source").dataset.tab = this.#tab;
    if (showsImport && wasHidden) {
      showFile(source.file);
      showPlace(source.running || state.place);
    }
    for (const part of Object.keys(TITLES)) {
      this.tabs[part].ariaCurrent = String(part === this.#tab);
      this.editors[part].element.hidden = part !== this.#tab || showsImport;
      if (part in this.menus) this.menus[part].hidden = part !== this.#tab;
    }
  }

  /** Makes the editors and the menus agree with a draft. */
  show(draft) {
    for (const [part, editor] of Object.entries(this.editors)) editor.text = draft[part];
    this.examples.value = exampleOf(draft)?.name ?? "";
    this.examples.querySelector(`[value=${OWN}]`).hidden = !lastTyped();
    this.menus.program.value = draft.language;
    this.menus.pipeline.value = pipelineOf(draft) ?? "";
    this.tabs.input.classList.toggle("filled", draft.input !== "");
    this.tabs.pipeline.disabled = draft.language === "asm";
    if (this.#tab === "pipeline" && this.tabs.pipeline.disabled) this.open("program");
  }

  /** Underlines places, each in the editor of its file. */
  mark(marks) {
    for (const part of ["program", "pipeline"]) {
      const own = marks.filter((mark) => partOf(mark) === part);
      this.editors[part].marks = own;
      this.tabs[part].classList.toggle(
        "minus",
        own.some((mark) => mark.kind === "error"),
      );
    }
  }

  /** Puts the caret at the first of some marks that is in an editor. */
  goTo(marks) {
    const mark = marks.find((it) => Object.hasOwn(this.editors, partOf(it)));
    if (!mark) return;
    foldPanel("source", false);
    if (data) showFile(files[0]);
    this.open(partOf(mark));
    this.editors[partOf(mark)].select(mark);
  }

  /** Follows the explorer's lit line, and the line that its stepper has come to. */
  showLine({ lit, running, reveal }) {
    const editor = this.editors.program;
    editor.highlights = [
      [lit, "lit"],
      [running, "ran"],
    ];
    if (reveal) this.open("program");
    // The text must not move away while the user types in it.
    const line = reveal ? lit : running || lit;
    if (line && document.activeElement !== editor.area) editor.reveal(line);
  }
}

/** The files are called `program.si`, `pipeline.ron` and so on. */
const partOf = (mark) => mark.file.split(".")[0];

function toggleLight(line) {
  if (!data || !files.length || line > files[0].lines.length) return;
  const place = files[0].first + line - 1;
  light(place === state.place ? 0 : place);
}
