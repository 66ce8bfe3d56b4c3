// A scrolling list of lines that makes elements only for those in view.

/** Rows are made this many at a time, with as many again on each side. */
const BATCH = 10;

class Rows {
  /** `render(index)` makes a row, and the longest has `columns` characters. */
  constructor(label, count, columns, render) {
    this.count = count;
    this.render = render;
    this.height = measureCode().row;
    this.range = [0, 0];
    this.sheet = html("div", { class: "sheet", style: `width: ${columns + 10}ch` });
    this.sheet.style.height = `${count * this.height}px`;
    const attributes = {
      class: "rows code scroll",
      tabindex: 0,
      role: "region",
      "aria-label": label,
    };
    this.element = html("div", { ...attributes, onscroll: () => this.follow() }, this.sheet);
    new ResizeObserver(() => this.follow()).observe(this.element);
  }

  /** The first row in view, and the one after the last. */
  visible() {
    const { scrollTop, clientHeight } = this.element;
    return [
      Math.ceil(scrollTop / this.height),
      Math.floor((scrollTop + clientHeight) / this.height),
    ];
  }

  follow() {
    const [top, bottom] = this.visible().map((row) => row - (row % BATCH));
    const range = [Math.max(0, top - BATCH), Math.min(this.count, bottom + 2 * BATCH)];
    if (String(range) === String(this.range)) return;
    this.range = range;
    this.redraw();
  }

  redraw() {
    const [first, end] = this.range;
    this.sheet.style.paddingTop = `${first * this.height}px`;
    fill(
      this.sheet,
      Array.from({ length: end - first }, (_, offset) => this.render(first + offset)),
    );
  }

  /** Brings a row near the top. */
  scrollTo(row) {
    const [top, bottom] = this.visible();
    this.element.scrollTop = (row - Math.floor((bottom - top) / 4)) * this.height;
    this.follow();
  }

  /** Scrolls to the first of some rows, unless one of them is in view. */
  reveal(rows) {
    const [top, bottom] = this.visible();
    if (rows.length && !rows.some((row) => row >= top && row < bottom)) this.scrollTo(rows[0]);
    this.follow();
  }
}

const widest = (lines) => greatest(lines.map((line) => (line === null ? 0 : texts[line].length)));

/** The positions of the items that pass a test. */
const positions = (items, test) => items.flatMap((item, index) => (test(item) ? [index] : []));
