// What the user has typed, and the two places that keep it: the page's address and the browser's storage.
//
// A *draft* has the fields of `Draft` in draft.rs. An address names what is built in, as in
// `#example=gcd.si&pipeline=naive.ron&skip=remove-jumps`, and has the rest compressed in `typed`.
// A link that is written by hand may give the program as plain text instead, in `program`.

import { download } from "./compiler.js";

export const { examples, pipelines } = await (await download("catalogue.json")).json();

export const LANGUAGES = { si: "Si", tac: "tac", ssa: "ssa", asm: "X86lite or NASM" };
const DEFAULT_PIPELINE = Object.keys(pipelines)[0];
const TEXTS = ["program", "pipeline", "input"];
/** More than the compiler takes, and little enough for an editor. */
const MOST_UNPACKED_BYTES = 2 << 20;

/** The parts of a draft that an example gives. */
export function fromExample({ name, program, input }) {
  const extension = name.split(".").at(-1);
  return { language: extension in LANGUAGES ? extension : "asm", program, input, from: null };
}

export const exampleOf = (draft) =>
  examples.find(
    (it) => it.program === draft.program && fromExample(it).language === draft.language,
  );
export const pipelineOf = (draft) =>
  Object.keys(pipelines).find((name) => pipelines[name] === draft.pipeline);

/** A whole draft, from one that may be of any shape. An editor has `\n` for every line ending. */
function completed(parts) {
  const draft = { ...fromExample(examples[0]), pipeline: pipelines[DEFAULT_PIPELINE], skip: [] };
  for (const key of [...TEXTS, "from"].filter((key) => typeof parts[key] === "string")) {
    draft[key] = parts[key].replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  }
  if (Object.keys(LANGUAGES).includes(parts.language)) draft.language = parts.language;
  if (Array.isArray(parts.skip)) draft.skip = [...new Set(parts.skip.filter(Boolean).map(String))];
  return draft;
}

// Addresses.

async function pack(value) {
  const stream = new Blob([JSON.stringify(value)])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpack(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const [reader, chunks] = [stream.getReader(), []];
  for (let length = 0; length <= MOST_UNPACKED_BYTES; length += chunks.at(-1).length) {
    const { done, value } = await reader.read();
    if (done) return JSON.parse(await new Blob(chunks).text());
    chunks.push(value);
  }
  throw new Error("it is too long");
}

/** The names and values by which an address holds a draft. */
export async function linkParts(draft) {
  const [example, pipeline] = [exampleOf(draft), pipelineOf(draft)];
  const known = {
    program: example?.program,
    input: example?.input ?? "",
    pipeline: pipelines[pipeline],
  };
  const typed = TEXTS.filter((key) => draft[key] !== known[key]).map((key) => [key, draft[key]]);
  const parts = {
    example: example?.name,
    language: !example && draft.language,
    pipeline: pipeline !== DEFAULT_PIPELINE && pipeline,
    skip: draft.skip.join(","),
    from: draft.from,
    typed: typed.length && (await pack(Object.fromEntries(typed))),
  };
  return Object.entries(parts).filter(([, value]) => value);
}

/** The draft that an address holds, or null if it holds none. It fails if the address is damaged. */
export async function fromLink(parameters) {
  const parts = Object.fromEntries(parameters);
  if (!["example", "program", "typed", "pipeline", "skip"].some((key) => key in parts)) return null;
  const example = examples.find(({ name }) => name === parts.example);
  if (parts.example && !example) throw new Error(`there is no example \`${parts.example}\``);
  if (parts.pipeline && !Object.hasOwn(pipelines, parts.pipeline)) {
    throw new Error(`there is no pipeline \`${parts.pipeline}\``);
  }
  const typed = await ("typed" in parts ? unpack(parts.typed) : Promise.resolve({})).catch(() => {
    throw new Error("it is damaged, or has been cut short");
  });
  return completed({
    ...(example && fromExample(example)),
    ...parts,
    pipeline: pipelines[parts.pipeline],
    skip: parts.skip?.split(","),
    ...typed,
  });
}

// Storage. A browser may refuse it, and then the address is all there is.

const KEY = "sic-playground";

function stored(storage) {
  try {
    const parts = JSON.parse(window[storage].getItem(KEY));
    return parts && completed(parts);
  } catch {
    return null;
  }
}

/** Keeps a draft for this tab. One that the user has typed into is also kept for later visits. */
export function keep(draft, isTyped) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(draft));
    if (isTyped) localStorage.setItem(KEY, JSON.stringify(draft));
  } catch {}
}

export const lastTyped = () => stored("localStorage");

/** The draft to start with, and why the address could not be used, if it could not. */
export async function firstDraft() {
  // The address is a moment behind the typing, so a tab that has been here knows better.
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const fallback = lastTyped() ?? completed({});
  try {
    const own = isReturn && stored("sessionStorage");
    return {
      draft: own || (await fromLink(new URLSearchParams(location.hash.slice(1)))) || fallback,
    };
  } catch (problem) {
    return { draft: fallback, problem };
  }
}
