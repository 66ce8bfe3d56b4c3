// Asks the compiler for the files that it makes, and writes them into the folder that holds it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ask } from "./page/module.js";

const site = process.argv[2];
const { instance } = await WebAssembly.instantiate(readFileSync(join(site, "sic.wasm")));
for (const [name, text] of Object.entries(JSON.parse(ask(instance, "site")))) {
  writeFileSync(join(site, name), text);
}
