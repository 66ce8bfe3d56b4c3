// Runs the compiler off the page's thread, and stops it when it is late or no longer wanted.

/** How long an unwanted request may go on. Waiting that long is cheaper than starting a thread. */
const GRACE_MILLISECONDS = 100;

export async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing from the site`);
  return response;
}

/** Not every server gives the file the type that `compileStreaming` insists on. */
export const compiled = download("sic.wasm").then(async (response) =>
  response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer()),
);

/** One thread, which cares only for the latest request. */
export class Compiler {
  #worker = null;
  #running = null;
  #waiting = null;
  #timer = 0;

  /** `seconds` is how long a request may take. */
  constructor(seconds) {
    this.seconds = seconds;
  }

  /**
   * The answer to a request. It is `{ failure }`, with a sentence, if the compiler could not go on,
   * and null if the request was cancelled, or overtaken by a later one.
   */
  ask(request) {
    this.cancel();
    return new Promise((resolve) => {
      this.#waiting = { request, resolve };
      compiled.then((module) => this.#startNext(module));
    });
  }

  cancel() {
    this.#waiting?.resolve(null);
    this.#waiting = null;
    if (!this.#running || this.#running.isCancelled) return;
    this.#running.isCancelled = true;
    this.#running.resolve(null);
    this.#stopIn(GRACE_MILLISECONDS);
  }

  #startNext(module) {
    if (this.#running || !this.#waiting) return;
    [this.#running, this.#waiting] = [this.#waiting, null];
    this.#worker ??= Object.assign(new Worker("worker.js", { type: "module" }), {
      onmessage: ({ data }) => this.#finish(data.json ? JSON.parse(data.json) : data),
      onerror: () => this.#stop("The compiler's thread could not be started."),
    });
    this.#worker.postMessage({ module, request: this.#running.request });
    this.#stopIn(1000 * this.seconds);
  }

  #stopIn(milliseconds) {
    clearTimeout(this.#timer);
    const failure = `The work was stopped after ${this.seconds} seconds: give it less to do.`;
    this.#timer = setTimeout(() => this.#stop(failure), milliseconds);
  }

  #stop(failure) {
    Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
    this.#worker = null;
    this.#finish({ failure });
  }

  #finish(answer) {
    clearTimeout(this.#timer);
    this.#running?.resolve(answer);
    this.#running = null;
    compiled.then((module) => this.#startNext(module));
  }
}
