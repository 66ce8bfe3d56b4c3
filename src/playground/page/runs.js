// Runs the program as it is, and with one pass more or less, to learn what each pass saves.

import { Compiler } from "./compiler.js";

const keyOf = (skip) => skip.toSorted().join();
export const toggled = (skip, pass) =>
  skip.includes(pass) ? skip.filter((it) => it !== pass) : [...skip, pass];

/** The runs of one program, pipeline and input. They differ in the passes that are switched off. */
export class Runs {
  #compiler = new Compiler(20);
  #draft = null;
  #known = new Map();
  #wanted = [];
  #isWorking = false;

  /** `onNews` is called after each run. */
  constructor(onNews) {
    this.onNews = onNews;
  }

  /** Forgets all runs: the draft has changed. */
  forget() {
    this.#compiler.cancel();
    this.#known = new Map();
    this.#wanted = [];
  }

  /** Makes a run of `draft` for each list of passes to switch off, in that order, unless it is known. */
  async want(draft, lists) {
    [this.#draft, this.#wanted] = [draft, lists];
    if (this.#isWorking) return;
    this.#isWorking = true;
    for (let skip; (skip = this.#wanted.find((it) => !this.without(it)));) {
      const known = this.#known;
      const ran = await this.#compiler.ask({ run: { ...this.#draft, skip } });
      if (!ran) continue;
      known.set(keyOf(skip), ran);
      this.onNews();
    }
    this.#isWorking = false;
  }

  /** The run with those passes switched off, if it has been made. See `Ran` in run.rs. */
  without(skip) {
    return this.#known.get(keyOf(skip));
  }

  /** In words, what it costs to switch off `pass` as well as the others of `skip`. */
  cost(skip, pass) {
    const others = skip.filter((it) => it !== pass);
    const [on, off] = [this.without(others), this.without([...others, pass])];
    if (!on || !off) return "…";
    if (![on, off].every((ran) => ran.is_complete && ran.instructions)) return "no count";
    const more = off.instructions - on.instructions;
    if (!more) return "as many instructions";
    const sign = more > 0 ? "+" : "−";
    const share = ((100 * Math.abs(more)) / on.instructions).toFixed(1);
    return `${sign}${counted(Math.abs(more), "instruction")} (${sign}${share}%)`;
  }
}
