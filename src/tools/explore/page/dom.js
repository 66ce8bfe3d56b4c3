// Makes elements. Text only ever becomes text nodes: nothing in the page parses HTML.

const byId = (id) => document.getElementById(id);

/** Gives a node attributes (`onclick` and the like are listeners) and children. Falsy ones are left out. */
function populate(node, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value || value === 0) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  populate(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const span = (className, ...children) => html("span", { class: className }, ...children);
const div = (className, ...children) => html("div", { class: className }, ...children);
const button = (label, title, onclick) =>
  html("button", { title, "aria-label": title, onclick }, label);

/** A button that is either on or off. */
const toggle = (label, title, isOn, onclick) =>
  html("button", { title, "aria-pressed": String(isOn), onclick }, label);

/** Replaces what is in a node. */
function fill(node, ...children) {
  node.replaceChildren();
  return populate(node, {}, children);
}

/** Prose in which `this` is code. */
const prose = (text) =>
  text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

/** What stands in the place of a view that has nothing to show. */
const notice = (text, ...more) => div("notice", html("p", { class: "faint" }, prose(text)), more);

const baseName = (path) => path.split("/").at(-1);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const greatest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The positions of the items that pass a test. */
const positions = (items, test) => items.flatMap((item, index) => (test(item) ? [index] : []));

/** Cuts a list wherever the key of its items changes. */
function runsOf(items, keyOf) {
  const runs = [];
  items.forEach((item, at) => {
    if (at > 0 && keyOf(item) === keyOf(items[at - 1])) runs.at(-1).push(item);
    else runs.push([item]);
  });
  return runs;
}

/** The first number below `count` that fails a test, given that all after it fail too. */
function partitionPoint(count, test) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What `measureCode` found. It is cleared when the size of the text may have changed. */
let codeSize = null;

/** In pixels: the width of a character of code, the height of a line, and the width beside its text. */
function measureCode() {
  if (codeSize) return codeSize;
  const text = span("text", "0".repeat(100));
  const probe = div("code line probe", span("gutter"), span("sign"), text);
  document.body.append(probe);
  const [whole, { width }] = [probe, text].map((it) => it.getBoundingClientRect());
  codeSize = { character: width / 100, row: probe.offsetHeight, margins: whole.width - width };
  probe.remove();
  return codeSize;
}

/** Calls `redraw` when an element that is in sight gets another width than `drawnWidth()`. */
function whenWidthChanges(element, drawnWidth, redraw) {
  const check = () => element.clientWidth && element.clientWidth !== drawnWidth() && redraw();
  // What is drawn may have observers of its own, which cannot be served in this frame.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
}

function showDialog(title, ...body) {
  fill(byId("dialog-body"), html("h2", {}, title), ...body);
  byId("dialog").showModal();
  // The focus would go to the button at the end, and scroll a long text there.
  byId("dialog-body").focus({ preventScroll: true });
  byId("dialog").scrollTop = 0;
}
