// Runs a WASI program, which sees all files: node wasi.mjs PROGRAM ARGUMENT...

import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { "/": "/" }, returnOnExit: false });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
wasi.start((await WebAssembly.instantiate(readFileSync(args[0]), imports)).instance);
