// Calls the compiler. wasm.rs is the other side of this.

/** The JSON text of the answer to a request. After an error, the instance must not be used again. */
export function ask({ exports }, request) {
  const view = (length) => {
    // This may grow the memory, which replaces its buffer.
    const address = exports.resize(length);
    return new Uint8Array(exports.memory.buffer, address, length);
  };
  const read = () => new TextDecoder().decode(view(exports.length()));
  // Half of a surrogate pair is no text to Rust.
  const mended = (_, value) => value?.toWellFormed?.() ?? value;
  const bytes = new TextEncoder().encode(JSON.stringify(request, mended));
  view(bytes.length).set(bytes);
  try {
    exports.respond();
  } catch (trap) {
    throw new Error(explain(trap, read));
  }
  return read();
}

function explain(trap, readPanic) {
  // The browser's own stack gives one of the first two, and the one in the module's memory the third.
  if (/call stack|too much recursion|out of bounds/.test(trap.message)) {
    return "The browser's stack ran out: the program nests, or recurses, too deeply for the playground.";
  }
  const panic = readPanic();
  if (panic) return `This is a bug in sic, which ${panic}`;
  return "The compiler ran out of memory: the program needs more than the playground's 1 GiB.";
}
