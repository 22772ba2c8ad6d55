// node wasm.mjs WASM NAME: calls a model on the files input_N beside it, and writes output_N.
// For each line of input, a clock and seconds, it then goes on that long and prints a call's time.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Instance } from "../runtime/web/loader.mjs";

const CLOCKS = {
  wall: () => performance.now() / 1e3,
  cpu: () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1e6,
};
const [wasm, name] = process.argv.slice(2);
const beside = (file) => join(dirname(wasm), file);

const instance = await Instance.create(name, wasm);
const { inputCount, tensors } = instance.functions[0];
const inputs = tensors.slice(0, inputCount).map(({ type }, i) =>
  new type(Uint8Array.from(readFileSync(beside(`input_${i}`))).buffer));
const run = () => instance.call(0, 1, [], inputs);
run().forEach(({ data }, i) => writeFileSync(beside(`output_${i}`), data));

for await (const line of createInterface({ input: process.stdin })) {
  const [clock, seconds] = line.split(" "), now = CLOCKS[clock];
  // This call wins back the caches.
  run();
  const start = now();
  let calls = 0;
  for (; now() - start < Number(seconds); ++calls) run();
  console.log((now() - start) / calls);
}
