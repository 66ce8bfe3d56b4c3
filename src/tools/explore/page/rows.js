// A scrolling list of lines that makes elements only for those in view.

/** Rows are made this many at a time, with as many again on each side. */
const BATCH = 10;
const SCROLLBAR_WIDTH = 12;

/** How many characters a line has room for in a list of that width, before it wraps. */
function columnsIn(width) {
  const { character, margins } = measureCode();
  return Math.max(12, Math.floor((width - SCROLLBAR_WIDTH - margins) / character));
}

/** The same, unless the reader would rather scroll sideways. */
const wrappingAt = (width) => (wrapsLines() ? columnsIn(width) : Infinity);

class Rows {
  /**
   * `render(index)` makes a row. It is as high as the longest of `textsOf(index)`, when that is
   * wrapped at `columns`.
   */
  constructor({ label, count, columns, textsOf, render }) {
    Object.assign(this, { count, render, range: [0, 0] });
    /** The row that was last clicked or reached by a key, or -1. */
    this.cursor = -1;
    /** The lists that scroll as one with it, itself included. */
    this.group = [this];

    const { row, character, margins } = measureCode();
    /** How far down each row starts. One more gives the height of the whole. */
    this.tops = [0];
    let longest = 0;
    for (let index = 0; index < count; index++) {
      const own = textsOf(index);
      const breaks = greatest(own.map((text) => lineBreaks(text, columns).length));
      this.tops.push(this.tops[index] + (1 + breaks) * row);
      longest = Math.max(longest, ...own.map((text) => text.length));
    }
    const width = Math.min(longest, columns) * character + margins;
    const style = `width: ${width}px; height: ${this.tops[count]}px`;
    this.sheet = html("div", { class: "sheet", style });
    this.sheet.classList.toggle("wrapped", columns < Infinity);

    const attributes = { class: "rows code scroll", tabindex: 0, role: "region" };
    const listeners = { onscroll: () => this.scrolled(), onclick: (event) => this.clicked(event) };
    this.element = html("div", { ...attributes, ...listeners, "aria-label": label }, this.sheet);
    this.offsets = [0, 0];
    new ResizeObserver(() => this.resized()).observe(this.element);
  }

  /** The first row that starts at or below `y`. */
  rowFrom(y) {
    return partitionPoint(this.count, (row) => this.tops[row] < y);
  }

  /** The first row that is wholly in view, and the one after the last. */
  visible() {
    const { scrollTop, clientHeight } = this.element;
    const end = partitionPoint(this.count, (row) => this.tops[row + 1] <= scrollTop + clientHeight);
    return [this.rowFrom(scrollTop), end];
  }

  isVisible(row) {
    const [top, bottom] = this.visible();
    return row >= top && row < bottom;
  }

  /** Scroll events come a frame late, so whatever moves the list calls this at once. */
  scrolled() {
    const offsets = [this.element.scrollLeft, this.element.scrollTop];
    if (String(offsets) !== String(this.offsets)) {
      for (const rows of this.group) {
        if (rows !== this) rows.element.scrollTo(...offsets);
        rows.offsets = [rows.element.scrollLeft, rows.element.scrollTop];
      }
    }
    for (const rows of this.group) rows.follow();
  }

  /** A panel that opens below the list must not cover the line that was picked. */
  resized() {
    if (!this.element.isConnected) return;
    const hasShrunk = this.element.clientHeight < this.lastHeight;
    this.lastHeight = this.element.clientHeight;
    if (hasShrunk && this.cursor >= 0) this.reveal([this.cursor]);
    this.follow();
  }

  clicked({ target }) {
    const at = [...this.sheet.children].findIndex((row) => row.contains(target));
    if (at >= 0 && getSelection().isCollapsed) this.setCursor(this.range[0] + at);
  }

  /** Makes the rows that have come near the view. */
  follow() {
    const [top, bottom] = this.visible().map((row) => row - (row % BATCH));
    const range = [Math.max(0, top - BATCH), Math.min(this.count, bottom + 2 * BATCH)];
    if (String(range) === String(this.range)) return;
    this.range = range;
    this.redraw();
  }

  redraw() {
    const [first, end] = this.range;
    this.sheet.style.paddingTop = `${this.tops[first]}px`;
    const rows = Array.from({ length: end - first }, (_, offset) => {
      const index = first + offset;
      const row = this.render(index);
      row.style.height = `${this.tops[index + 1] - this.tops[index]}px`;
      row.classList.toggle("picked", index === this.cursor);
      return row;
    });
    fill(this.sheet, rows);
  }

  /** Brings a row into view, with a `share` of the view above it. */
  scrollTo(row, share = 0.25) {
    const y = this.tops[clamp(row, 0, this.count)] - share * this.element.clientHeight;
    this.element.scrollTop = this.tops[this.rowFrom(y)];
    this.scrolled();
  }

  /** Scrolls to the first of some rows, unless one of them is in view. */
  reveal(rows) {
    const [top, bottom] = this.visible();
    if (rows.length && !rows.some((row) => row >= top && row < bottom)) this.scrollTo(rows[0]);
    this.follow();
  }

  setCursor(row) {
    for (const rows of this.group) {
      rows.cursor = row;
      rows.redraw();
    }
  }

  /** Where the reader is: at the cursor if that is in view, or else just above the first row in view. */
  position() {
    return this.isVisible(this.cursor) ? this.cursor : this.visible()[0] - 0.5;
  }

  /** Moves the cursor to the next row in a direction that has a source line, and lights that. */
  pick(direction, lineOf) {
    let row = direction > 0 ? Math.floor(this.position()) + 1 : Math.ceil(this.position()) - 1;
    while (row >= 0 && row < this.count && !fileAt(places[lineOf(row)])) row += direction;
    if (row < 0 || row >= this.count) return;
    this.setCursor(row);
    this.reveal([row]);
    lightFromCode(places[lineOf(row)]);
  }
}
