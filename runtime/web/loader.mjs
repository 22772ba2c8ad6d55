// Loads a model's WebAssembly, and calls it with typed arrays.

/** By `ingot_type`. A float16 or a bfloat16 is passed as its bits. */
const ARRAYS = [
  Uint8Array, Int8Array, Int16Array, Int32Array, BigInt64Array, Uint8Array, Uint16Array,
  Uint32Array, BigUint64Array, Uint16Array, Float32Array, Float64Array, Uint16Array,
];
const INVALID_ARGUMENT = 1, OUT_OF_RESOURCES = 2;
const LINE_BYTES = 64, PAGE_BYTES = 65536;
/** Past this an address would be negative. */
const MAX_BYTES = 2 ** 31 - 1;
/** The size of `ingot_options`, and the offsets of some fields. */
const OPTIONS = { size: 56, seed: 24, weights: 48, weightsSize: 52 };

/** `status` is an `ingot_status`. */
export class IngotError extends Error {
  constructor(status, message) {
    super(message);
    this.name = "IngotError";
    this.status = status;
  }
}

/** Below this, erf's series converges fast. From it on, erfc's continued fraction does. */
const ERF_SPLIT = 1;

function erf(x) {
  if (!(Math.abs(x) < ERF_SPLIT)) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 1;
  for (let n = 22; n > 0; --n) sum = 1 + (sum * 2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum * x;
}

function erfc(x) {
  if (x < ERF_SPLIT) return 1 - erf(x);
  if (x > 28) return 0;
  let fraction = x;
  for (let n = Math.ceil(200 / (x * x)) + 16; n > 0; --n) fraction = x + n / 2 / fraction;
  // The square of the high part is exact.
  const high = Math.fround(x);
  return (Math.exp((high - x) * (high + x)) / Math.sqrt(Math.PI) / fraction) * Math.exp(-high * high);
}

/** Where JavaScript's `Math` lacks a function of C's, or differs. */
const LIBM = {
  erf,
  erfc,
  fmod: (x, y) => x % y,
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
};

/** That for floats is the one for doubles, rounded. */
function findMath(name) {
  return [name, name.replace(/f$/, "")].map((stem) => LIBM[stem] ?? Math[stem]).find(Boolean);
}

/** From a URL, in Node also a path, or from what holds the bytes. */
async function readBytes(source) {
  source = await source;
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (ArrayBuffer.isView(source))
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  const isName = typeof source === "string" || source instanceof URL;
  if (isName && globalThis.process?.versions?.node && !/^(https?|data|blob):/.test(source)) {
    const files = "node:fs/promises"; // A bundler for browsers must not look for it.
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return readFile(/^file:/.test(source) ? new URL(source) : source);
  }
  const response = isName ? await fetch(source) : source;
  if (!response.ok) throw new Error(`cannot fetch ${response.url}: status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

const product = (shape) => shape.reduce((a, b) => a * b, 1);

function checkArray(label, value, tensor, count) {
  const type = tensor.type.name;
  // Unlike `instanceof`, this takes the arrays of other frames.
  const given = ArrayBuffer.isView(value) ? value[Symbol.toStringTag] : typeof value;
  if (given.replace("Clamped", "") !== type)
    throw new TypeError(`'${label}' must be a ${type}, not ${given}`);
  if (count !== undefined && value.length !== count)
    throw new RangeError(`'${label}' must have ${count} elements, not ${value.length}`);
}

/** One instance with a memory of its own, by the C interface: functions and tensors have numbers. */
export class Instance {
  #exports;
  #name;
  #model;
  /** The first free address. A call takes its arguments from here, and then gives them back. */
  #top;
  #line = "";

  static async create(name, wasm, { weights, seed = 0 } = {}) {
    const module =
      wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(await readBytes(wasm));
    const instance = new Instance();
    instance.#name = name;
    instance.#exports = (await WebAssembly.instantiate(module, instance.#imports(module))).exports;
    if (!instance.#exports[`${name}_create`])
      throw new TypeError(`that WebAssembly is not the model '${name}'`);
    instance.#top = instance.#exports.__heap_base.value;
    instance.#readInterface();
    instance.#start(weights && (await readBytes(weights)), BigInt(seed));
    return instance;
  }

  #imports(module) {
    const env = { malloc: (bytes) => this.#allocate(bytes), free() {} };
    for (const { name } of WebAssembly.Module.imports(module)) env[name] ??= findMath(name);
    const decoder = new TextDecoder();
    const wasi = {
      fd_write: (file, span) => {
        const bytes = this.#view(Uint8Array, ...this.#view(Uint32Array, span, 2));
        const lines = (this.#line + decoder.decode(bytes)).split("\n");
        this.#line = lines.pop();
        for (const line of lines) console.error("%s", line);
      },
      clock_time_get: (clock, precision, time) => {
        this.#view(BigInt64Array, time, 1)[0] = BigInt(Math.round(performance.now() * 1e6));
      },
    };
    return { env, wasi_snapshot_preview1: wasi };
  }

  /** It is valid until the memory next grows. */
  #view(type, address, count) {
    return new type(this.#exports.memory.buffer, address, count);
  }

  #string(address) {
    const bytes = this.#view(Uint8Array, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  #numbers(address, count) {
    return Array.from(this.#view(BigInt64Array, address, count), Number);
  }

  /** Calls `read` with the words of each struct in an array. */
  #structs(address, count, words, read) {
    return Array.from({ length: count }, (_, i) =>
      read(this.#view(Uint32Array, address + 4 * words * i, words), i),
    );
  }

  #readInterface() {
    const tensors = (address, count) =>
      this.#structs(address, count, 5, ([name, type, rank, shape]) => ({
        name: this.#string(name),
        type: ARRAYS[type],
        shape: this.#numbers(shape, rank),
      }));
    const [count, functions, variableCount, variables] =
      this.#view(Uint32Array, this.#c("interface"), 4);
    this.variables = tensors(variables, variableCount);
    this.functions = this.#structs(functions, count, 4, ([name, inputs, outputs, all], index) => {
      const [sizeCount, , shapes] = this.#view(Uint32Array, this.#c("sizes", index), 3);
      const list = tensors(all, inputs + outputs);
      this.#structs(shapes, list.length, 2, ([, isBound], i) => (list[i].isBound = isBound !== 0));
      return { name: this.#string(name), sizeCount, inputCount: inputs, tensors: list };
    });
  }

  #allocate(bytes) {
    const { memory } = this.#exports;
    const address = Math.ceil(this.#top / LINE_BYTES) * LINE_BYTES;
    if (address + bytes > MAX_BYTES)
      throw new IngotError(OUT_OF_RESOURCES, "the model and its arguments take more than 2 GiB");
    const lacking = address + bytes - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
    this.#top = address + bytes;
    return address;
  }

  #store(type, values) {
    const address = this.#allocate(values.length * type.BYTES_PER_ELEMENT);
    this.#view(type, address, values.length).set(values);
    return address;
  }

  #withScratch(work) {
    const top = this.#top;
    try {
      return work();
    } finally {
      this.#top = top;
    }
  }

  #c(name, ...values) {
    return this.#exports[`${this.#name}_${name}`](...values);
  }

  #check(status, model = this.#model) {
    if (status !== 0) throw new IngotError(status, this.#string(this.#c("last_error", model)));
  }

  #start(weights, seed) {
    const options = new DataView(new ArrayBuffer(OPTIONS.size));
    options.setUint32(0, OPTIONS.size, true);
    options.setBigUint64(OPTIONS.seed, seed, true);
    if (weights) {
      options.setUint32(OPTIONS.weights, this.#store(Uint8Array, weights), true);
      options.setUint32(OPTIONS.weightsSize, weights.length, true);
    }
    const result = this.#allocate(4);
    this.#check(this.#c("create", this.#store(Uint8Array, new Uint8Array(options.buffer)), result), 0);
    this.#model = this.#view(Uint32Array, result, 1)[0];
  }

  /** The shape to provide for an argument. */
  shapeOf(index, argument, batch, sizes) {
    return this.#withScratch(() => {
      const rank = this.functions[index].tensors[argument].shape.length;
      const given = this.#store(BigInt64Array, sizes.map(BigInt)), shape = this.#allocate(8 * rank);
      this.#check(this.#c("argument_shape", index, argument, BigInt(batch), given, shape, 0), 0);
      return this.#numbers(shape, rank);
    });
  }

  /** Gives the `data` and the `shape` of each output. `labels` name the inputs in errors. */
  call(index, batch, sizes, inputs, labels = []) {
    const { inputCount, tensors } = this.functions[index];
    const shapes = tensors.map((_, i) => this.shapeOf(index, i, batch, sizes));
    return this.#withScratch(() => {
      const addresses = tensors.map((tensor, i) => {
        const type = tensor.type, count = product(shapes[i]);
        if (i >= inputCount) return this.#allocate(count * type.BYTES_PER_ELEMENT);
        checkArray(labels[i] ?? tensor.name, inputs[i], tensor, count);
        return this.#store(type, inputs[i]);
      });
      const given = this.#store(BigInt64Array, sizes.map(BigInt));
      const pointers = this.#store(Uint32Array, addresses);
      this.#check(this.#c("call_sized", this.#model, index, BigInt(batch), given, pointers));

      // A batch of no rows writes nothing, not even shapes.
      const isEmpty = batch === 0 && tensors.some(({ shape }) => shape[0] < 0);
      return tensors.slice(inputCount).map((tensor, output) => {
        const i = inputCount + output;
        const isNarrowed = tensor.isBound && !isEmpty;
        const shape = isNarrowed ? this.#numbers(addresses[i + 1], shapes[i].length) : shapes[i];
        const data = this.#view(tensor.type, addresses[i], product(shape)).slice();
        return { data, shape };
      });
    });
  }

  reset() {
    this.#check(this.#c("reset", this.#model));
  }

  #accessVariable(action, name, prepare) {
    const variable = this.variables.find((each) => each.name === name);
    if (!variable) throw new IngotError(INVALID_ARGUMENT, `the model has no variable '${name}'`);
    return this.#withScratch(() => {
      const type = variable.type, count = product(variable.shape);
      const text = this.#store(Uint8Array, new TextEncoder().encode(`${name}\0`));
      const data = this.#store(type, prepare(variable, count));
      this.#check(this.#c(action, this.#model, text, data, count * type.BYTES_PER_ELEMENT));
      return this.#view(type, data, count);
    });
  }

  read(name) {
    const room = (variable, count) => new variable.type(count);
    return this.#accessVariable("read_variable", name, room).slice();
  }

  write(name, value) {
    this.#accessVariable("write_variable", name, (variable, count) => {
      checkArray(name, value, variable, count);
      return value;
    });
  }
}

function readInteger(given, key) {
  const value = typeof given[key] === "bigint" ? Number(given[key]) : given[key];
  if (!Number.isSafeInteger(value)) throw new TypeError(`'${key}' must be an integer`);
  return value;
}

/** The rows of the first input that has any. */
function inferBatch(instance, index, sizes, inputs, labels) {
  for (const [i, value] of inputs.entries()) {
    const tensor = instance.functions[index].tensors[i];
    const row = tensor.shape[0] < 0 ? product(instance.shapeOf(index, i, 1, sizes)) : 0;
    if (row === 0) continue;
    checkArray(labels[i], value, tensor);
    if (value.length % row !== 0)
      throw new RangeError(`'${labels[i]}' has ${value.length} elements, not whole rows of ${row}`);
    return value.length / row;
  }
  throw new TypeError("'batch' must be given, as no input tells it");
}

/** The object that users get. `methods` has the identifiers that the C header has. */
function toModel(instance, methods) {
  const model = {
    reset: () => instance.reset(),
    read_variable: (name) => instance.read(name),
    write_variable: (name, value) => instance.write(name, value),
  };
  for (const [index, method] of methods.entries()) {
    model[method.name] = (given = {}) => {
      const sizes = method.sizes.map((key) => readInteger(given, key));
      const inputs = method.inputs.map((key) => given[key]);
      let batch = 1;
      if (method.isBatched)
        batch =
          given.batch === undefined
            ? inferBatch(instance, index, sizes, inputs, method.inputs)
            : readInteger(given, "batch");
      const outputs = instance.call(index, batch, sizes, inputs, method.inputs);
      return Object.fromEntries(method.outputs.map((key, i) => [key, outputs[i].data]));
    };
  }
  return model;
}
