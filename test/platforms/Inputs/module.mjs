// Uses the modules that wasm.py compiles into the folder that it is given.

import { deepEqual, rejects, throws } from "node:assert/strict";
import { readFileSync } from "node:fs";

const folder = process.argv[2];
const { default: loadRows } = await import(`${folder}/rows.mjs`);
const { default: loadTally } = await import(`${folder}/tally.mjs`);

const rows = await loadRows();
const { y } = rows.run({ in_x: Float32Array.of(1, 0, 1, 1) });
// The memory grows for this call, and the earlier result stays.
deepEqual(rows.run({ in_x: new Float32Array(200000).fill(1) }).y.at(-1), 33);
deepEqual(y, Float32Array.of(1, 2, 3, 11, 22, 33));
deepEqual(rows.run({ in_x: new Float32Array() }).y.length, 0);
throws(() => rows.run({ in_x: new Float32Array(3) }), /^RangeError.*'in_x'.*rows of 2/);
throws(() => rows.run({ in_x: new Float32Array(2), batch: 2 }), /^RangeError.*4 elements, not 2/);
throws(() => rows.run({ in_x: new Float64Array(2) }), /^TypeError.*Float32Array/);
throws(() => rows.run({}), TypeError);
throws(() => rows.run({ in_x: new Float32Array(2), batch: 2 ** 32 + 1 }), /too large/);

const weights = readFileSync(`${folder}/rows.weights`);
await loadRows({ wasm: readFileSync(`${folder}/rows.wasm`), weights });
await rejects(loadRows({ weights: weights.subarray(1) }), { name: "IngotError", status: 1 });
await rejects(loadRows({ wasm: `${folder}/tally.wasm` }), /is not the model 'rows'/);

const tally = await loadTally();
const given = { length: 3, values: BigInt64Array.of(9n, -5n, 7n) };
throws(() => tally.step(given), { name: "IngotError", status: 4 });
tally.write_variable("total", BigInt64Array.of(-10n));
tally.step(given);
deepEqual(tally.read_variable("total"), BigInt64Array.of(1n));
deepEqual(tally.run(given), { above: BigInt64Array.of(0n, 2n), above_shape: BigInt64Array.of(2n, 1n) });
throws(() => tally.run({ length: 5, values: new BigInt64Array(5) }), /'length' is outside 1..4/);
throws(() => tally.run({ ...given, length: 2 }), RangeError);
throws(() => tally.run({ values: given.values }), /'length' must be an integer/);
tally.reset();
throws(() => tally.read_variable("total"), { status: 4 });
