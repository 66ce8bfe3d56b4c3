// The thread on which the compiler runs. Each message brings the module and one request.

import { ask } from "./module.js";

/** A module's memory never shrinks, and sic keeps every name that it has seen. */
const MOST_KEPT_BYTES = 256 << 20;

let instance = null;

onmessage = async ({ data: { module, request } }) => {
  try {
    instance ??= await WebAssembly.instantiate(module);
    postMessage({ json: ask(instance, request) });
    if (instance.exports.memory.buffer.byteLength > MOST_KEPT_BYTES) instance = null;
  } catch (error) {
    instance = null;
    postMessage({ failure: error.message });
  }
};
