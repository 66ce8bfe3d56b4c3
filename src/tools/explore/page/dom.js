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

/** Replaces what is in a node. */
function fill(node, ...children) {
  node.replaceChildren();
  return populate(node, {}, children);
}

/** Prose in which `this` is code. */
const prose = (text) =>
  text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

const baseName = (path) => path.split("/").at(-1);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const greatest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The width of a character of code and the height of a line, in pixels. */
function measureCode() {
  const text = span("", "0".repeat(100));
  const probe = html(
    "div",
    { class: "code line", style: "position: fixed; visibility: hidden" },
    text,
  );
  document.body.append(probe);
  const size = { character: text.getBoundingClientRect().width / 100, row: probe.offsetHeight };
  probe.remove();
  return size;
}

function showDialog(title, ...body) {
  fill(byId("dialog-body"), html("h2", {}, title), ...body);
  byId("dialog").showModal();
}
