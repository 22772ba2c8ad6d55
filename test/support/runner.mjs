// The runner for WebAssembly: node runner.mjs LIBRARY NAME SEED [WEIGHTS]
// It speaks compiler/run/RunnerProtocol.h on standard input and output.

import { readSync, writeSync } from "node:fs";
import { Instance, IngotError } from "../../runtime/web/loader.mjs";

const [CALL, TIME, READ] = [1, 2, 3];
const [library, name, seed, weights] = process.argv.slice(2);

function receive(type, count) {
  const array = new type(count), bytes = new Uint8Array(array.buffer);
  for (let done = 0, got; done < bytes.length; done += got)
    if ((got = readSync(0, bytes, done, bytes.length - done)) === 0) process.exit(0);
  return array;
}

function send(array) {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let done = 0; done < bytes.length; ) done += writeSync(1, bytes, done);
}

function reply(failed, payload = new Uint8Array()) {
  send(BigUint64Array.of(BigInt(failed), BigInt(payload.byteLength)));
  send(payload);
}

function call(instance, action, index, batch, amount) {
  const { sizeCount, inputCount, tensors } = instance.functions[index];
  const sizes = Array.from(receive(BigInt64Array, sizeCount), Number);
  const inputs = tensors.slice(0, inputCount).map(({ type }, i) =>
    receive(type, instance.shapeOf(index, i, batch, sizes).reduce((a, b) => a * b, 1)));
  const run = () => instance.call(index, batch, sizes, inputs);
  if (action === TIME) {
    const samples = [];
    for (const end = performance.now() + amount; samples.length < 10 || performance.now() < end; ) {
      const start = performance.now();
      run();
      samples.push((performance.now() - start) / 1000);
    }
    // By the second half the engine has compiled the code well.
    return reply(false, Float64Array.from(samples.slice(samples.length / 2)));
  }
  for (let i = 1; i < amount; ++i) run();
  const outputs = run();
  reply(false);
  for (const { data, shape } of outputs) [BigInt64Array.from(shape, BigInt), data].forEach(send);
}

function answer(instance, request) {
  const action = Number(request[0] & 0xffn), [index, batch, amount] = [1, 2, 3].map((i) => Number(request[i]));
  if (action === CALL || action === TIME) return call(instance, action, index, batch, amount);
  const { name, type, shape } = instance.variables[index];
  if (action === READ) return reply(false, instance.read(name));
  instance.write(name, receive(type, shape.reduce((a, b) => a * b, 1)));
  reply(false);
}

const instance = await Instance.create(name, library, { seed, weights });
reply(false);
for (;;) {
  try {
    answer(instance, receive(BigInt64Array, 6));
  } catch (error) {
    if (!(error instanceof IngotError)) throw error;
    reply(true, new TextEncoder().encode(error.message));
  }
}
