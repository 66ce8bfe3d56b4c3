// An editor. The user types into a text area whose own text is invisible, so selection, undo and
// input methods are the browser's. The lines in view are drawn behind it, with colours and marks.

const INDENT = "    ";
/** How many lines are drawn beyond those in view, so that scrolling shows no gap. */
const SPARE_LINES = 60;

const isSame = (first, second) => JSON.stringify(first) === JSON.stringify(second);

export class Editor {
  #lines = [""];
  #marks = [];
  #classes = new Map();
  #drawn = null;
  #leavesOnTab = false;

  /** `onInput` gets the text after each change by the user, and `onLine` a number that was clicked. */
  constructor({ label, placeholder, onInput, onLine, isPlain = false }) {
    this.isPlain = isPlain;
    this.onLine = onLine;
    this.area = html("textarea", {
      "aria-label": label,
      placeholder,
      wrap: "off",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      oninput: () => {
        // The marks are of the text as it was. Those on lines that are the same stay until the next.
        const before = this.#lines;
        this.#measure();
        this.#marks = this.#marks.filter(({ line }) => before[line - 1] === this.#lines[line - 1]);
        this.draw();
        onInput(this.area.value);
      },
      onkeydown: (event) => this.#press(event),
      // It is as large as its text, and the element around it does the scrolling.
      onscroll: () => this.area.scrollTo(0, 0),
    });
    this.numbers = div("numbers");
    this.backdrop = html("div", { class: "backdrop", "aria-hidden": "true" });
    this.element = html(
      "div",
      { class: "editor code", onscroll: () => this.#follow() },
      div(
        "leaf",
        html("div", { class: "margin", "aria-hidden": "true" }, this.numbers),
        div("text", this.backdrop, this.area),
      ),
    );
    new ResizeObserver(() => this.draw()).observe(this.backdrop.parentNode);
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  set text(text) {
    if (text === this.area.value) return;
    this.area.value = text;
    this.area.setSelectionRange(0, 0);
    this.element.scrollTo(0, 0);
    this.#marks = [];
    this.#measure();
    this.draw();
  }

  /** See `Mark` in messages.rs. */
  set marks(marks) {
    if (isSame(marks, this.#marks)) return;
    this.#marks = marks;
    this.draw();
  }

  /** Gives some lines a class, as in `[[3, "lit"]]`. */
  set highlights(pairs) {
    if (isSame([...new Map(pairs)], [...this.#classes])) return;
    this.#classes = new Map(pairs);
    this.draw();
  }

  /** Scrolls to a line, unless it is in view. */
  reveal(line) {
    const { element } = this;
    const top = (line - 1) * this.#rowHeight();
    const isInView =
      top >= element.scrollTop &&
      top + 2 * this.#rowHeight() <= element.scrollTop + element.clientHeight;
    if (!isInView) element.scrollTop = top - element.clientHeight / 3;
  }

  /** Selects what a mark underlines. */
  select({ line, start, end }) {
    const above = this.#lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.setSelectionRange(above + start, above + end);
    this.area.focus({ preventScroll: true });
    this.reveal(line);
  }

  #rowHeight() {
    return parseFloat(getComputedStyle(this.area).lineHeight) || 20;
  }

  #measure() {
    this.#lines = this.area.value.split("\n");
    // This is never too little: a tab takes up to four columns, and a character beyond ASCII two.
    const width = (line) => line.length + 3 * (line.match(/[^ -~]/g)?.length ?? 0);
    const { style } = this.element;
    style.setProperty("--lines", this.#lines.length);
    style.setProperty("--columns", greatest(this.#lines.map(width)));
    style.setProperty("--digits", Math.max(2, String(this.#lines.length).length));
  }

  #inView() {
    const { scrollTop, clientHeight } = this.element;
    const row = this.#rowHeight();
    return [Math.floor(scrollTop / row), Math.ceil((scrollTop + clientHeight) / row)];
  }

  #follow() {
    const [first, last] = this.#inView();
    if (!this.#drawn || first < this.#drawn[0] || last > this.#drawn[1]) this.draw();
  }

  draw() {
    if (this.element.hidden) return;
    const [top, bottom] = this.#inView();
    const first = Math.max(0, Math.min(top, this.#lines.length) - SPARE_LINES);
    this.#drawn = [first, bottom + SPARE_LINES];
    const rows = this.#lines.slice(...this.#drawn).map((text, index) => {
      const line = first + index + 1;
      const marks = this.#marks.filter((mark) => mark.line === line);
      return {
        text,
        line,
        marks,
        classes: `${this.#classes.get(line) ?? ""} ${marks[0]?.kind ?? ""}`,
      };
    });
    this.element.style.setProperty("--first", first);
    fill(
      this.numbers,
      rows.map((row) => this.#number(row)),
    );
    fill(
      this.backdrop,
      rows.map((row) => this.#row(row)),
    );
  }

  #number({ line, marks, classes }) {
    const title =
      marks.map((mark) => mark.text).join("\n") ||
      (this.onLine && "Follow this line through the passes");
    const onclick = () => this.onLine?.(line);
    return html("div", { class: `line ${classes}`, title, onclick }, String(line));
  }

  #row({ text, marks, classes }) {
    // Each mark is a further layer, in which the text before it only takes room.
    const underline = ({ start, end, kind }) =>
      span(
        "layer",
        text.slice(0, start),
        html("u", { class: kind }, text.slice(start, end) || " "),
      );
    return div(
      `line ${classes}`,
      marks.map(underline),
      this.isPlain ? text : coloured(tokenise(text)),
      marks[0]?.text && span("complaint", marks[0].text),
    );
  }

  /** Indents the lines that the selection touches, or takes one level of indentation away. */
  #shiftLines(outdents) {
    const { value, selectionStart, selectionEnd } = this.area;
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    const end = `${value}\n`.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
    const old = value.slice(start, end);
    const text = outdents ? old.replace(/^( {1,4}|\t)/gm, "") : old.replace(/^(?=.)/gm, INDENT);
    if (text === old) return;
    this.area.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
    if (selectionStart !== selectionEnd) this.area.setSelectionRange(start, start + text.length);
  }

  /** Tab indents, and Enter keeps the indentation. After Escape, Tab leaves the editor as usual. */
  #press(event) {
    const { key, shiftKey, ctrlKey, altKey, metaKey, isComposing } = event;
    const leaves = this.#leavesOnTab;
    if (key !== "Shift") this.#leavesOnTab = key === "Escape";
    if (this.isPlain || ctrlKey || altKey || metaKey || isComposing) return;
    const { value, selectionStart, selectionEnd } = this.area;
    if (key === "Tab" && !leaves && (shiftKey || selectionStart !== selectionEnd)) {
      event.preventDefault();
      return this.#shiftLines(shiftKey);
    }
    const before = value.slice(0, selectionStart).split("\n").at(-1);
    let inserted;
    if (key === "Enter") {
      inserted = `\n${before.match(/^\s*/)[0]}${/[{[(:]\s*$/.test(before) ? INDENT : ""}`;
    } else if (key === "Tab" && !leaves) {
      inserted = INDENT.slice(before.length % INDENT.length);
    } else if (key === "}" && !before.trim() && before.endsWith(INDENT)) {
      this.area.selectionStart -= INDENT.length;
      return;
    } else return;
    // Only this way of inserting text can be undone.
    if (document.execCommand("insertText", false, inserted)) event.preventDefault();
  }
}
