// The reader's choices of how the page looks. They outlast a reload, if the browser has a store.

/** What `remember` was told, for a browser that refuses to keep it. */
const choices = new Map();

function remember(key, value) {
  choices.set(key, value);
  try {
    localStorage.setItem(`sic-${key}`, JSON.stringify(value));
  } catch {
    // The choice then lasts as long as the page.
  }
}

/** The value that was remembered under a key, or null. */
function remembered(key) {
  try {
    return choices.get(key) ?? JSON.parse(localStorage.getItem(`sic-${key}`));
  } catch {
    return null;
  }
}

const textScale = () => clamp(Number(remembered("text-scale")) || 1, 0.7, 2);
const wrapsLines = () => remembered("wraps") !== false;

function applySettings() {
  const { dataset, style } = document.documentElement;
  if (remembered("theme")) dataset.theme = remembered("theme");
  style.setProperty("--zoom", textScale());
}
applySettings();

function choose(key, value) {
  remember(key, value);
  applySettings();
  redrawAll();
}

function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  remember("theme", (remembered("theme") ?? system) === "dark" ? "light" : "dark");
  applySettings();
}

const scaleText = (factor) => choose("text-scale", textScale() * factor);
const toggleWrapping = () => choose("wraps", !wrapsLines());
