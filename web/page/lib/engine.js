// The WebAssembly module, as one thread sees it. `src/exports.rs` and `src/bindings.rs` are the other side.

/** @import { Files } from "./files.js" */

/**
 * @typedef {object} Exports
 * @property {(length: number) => number} allocate
 * @property {(words: number, length: number) => void} call
 * @property {() => void} serve
 * @property {(block: number) => void} __wasm_init_tls
 * @property {WebAssembly.Global} __stack_pointer
 * @property {WebAssembly.Global} __tls_size
 */

/** Bytes are the module's own, and last only for the call.
 * @typedef {(kind: string, bytes: Uint8Array) => void} Listener */

const [MISSING, FOLDER, FAILED, PENDING] = [-1, -2, -3, -4];
const PAGE = 1 << 16;
/** What the linker was told, and a megabyte for vector constants. */
const FIRST_MEMORY = 33 << 20;
const STACK = 2 << 20;
/** Enough for any thread-local value, and for the stack. */
const ALIGNMENT = 128;

/** A decoder refuses shared memory, so this copies.
 * @param {Uint8Array} bytes */
export const text = (bytes) => new TextDecoder().decode(bytes.slice());

/** @param {Uint8Array} bytes */
export const list = (bytes) => text(bytes).split("\0").slice(0, -1);

/** @param {(string | number)[]} items */
const encoded = (items) => new TextEncoder().encode(items.map((item) => `${item}\0`).join(""));

/** As much as the browser will promise: a phone may refuse all four gigabytes.
 * @param {boolean} shared @returns {WebAssembly.Memory} */
export function newMemory(shared, most = 2 ** 32) {
  try {
    return new WebAssembly.Memory({ initial: FIRST_MEMORY / PAGE, maximum: most / PAGE, shared });
  } catch (error) {
    if (most <= 2 ** 28) throw error;
    return newMemory(shared, most / 2);
  }
}

export class Engine {
  #exports;
  #memory;
  /** What the last import has left for `take`.
   * @type {Uint8Array} */
  #left = new Uint8Array();

  /**
   * @param {WebAssembly.Module} module
   * @param {WebAssembly.Memory} memory
   * @param {Files} files
   * @param {Listener} listener
   */
  constructor(module, memory, files, listener) {
    this.#memory = memory;
    /** @type {Record<string, WebAssembly.ModuleImports>} */
    const imports = { env: { memory }, page: this.#page(files, listener) };
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] ??= this.#forProj(name);
    }
    const { exports } = new WebAssembly.Instance(module, imports);
    this.#exports = /** @type {Exports} */ (/** @type {unknown} */ (exports));
  }

  /** @param {(string | number)[]} words */
  call(...words) {
    const bytes = encoded(words);
    const at = this.#exports.allocate(bytes.length);
    this.#bytes(at, bytes.length).set(bytes);
    this.#exports.call(at, bytes.length);
  }

  /** Room for another thread's stack, with its thread-local values above that. It gives the place between them. */
  roomForThread() {
    const start = this.#exports.allocate(STACK + ALIGNMENT + this.#exports.__tls_size.value) >>> 0;
    return Math.ceil((start + STACK) / ALIGNMENT) * ALIGNMENT;
  }

  /** Works for the module for good.
   * @param {number} room */
  serve(room) {
    this.#exports.__stack_pointer.value = room;
    this.#exports.__wasm_init_tls(room);
    this.#exports.serve();
  }

  /** Addresses beyond two gigabytes arrive as negative numbers.
   * @param {number} at @param {number} length */
  #bytes(at, length) {
    const end = (at >>> 0) + (length >>> 0);
    // Another thread may have grown the memory, which this one learns by asking.
    if (end > this.#memory.buffer.byteLength) this.#memory.grow(0);
    return new Uint8Array(this.#memory.buffer, at >>> 0, length >>> 0);
  }

  /** @param {Files} files @param {Listener} listener */
  #page(files, listener) {
    /** An import whose first two arguments are a path or an address.
     * @param {(name: string, ...numbers: number[]) => number} work
     * @returns {(at: number, length: number, ...numbers: number[]) => number} */
    const named = (work) => (at, length, ...numbers) => {
      try {
        return work(text(this.#bytes(at, length)), ...numbers);
      } catch (error) {
        this.#left = new TextEncoder().encode(error instanceof Error ? error.message : String(error));
        return FAILED;
      }
    };
    return {
      now: () => performance.timeOrigin + performance.now(),
      /** @type {(kind: number, kindLength: number, at: number, length: number) => void} */
      emit: (kind, kindLength, at, length) => listener(text(this.#bytes(kind, kindLength)), this.#bytes(at, length)),
      length: named((path) => (files.isFolder(path) ? FOLDER : (files.find(path)?.size ?? MISSING))),
      read: named((path, offset, to, count) => (files.read(path, offset, this.#bytes(to, count)) ? 0 : MISSING)),
      list: named((path) => {
        this.#left = encoded(files.list(path));
        return files.isFolder(path) ? 0 : MISSING;
      }),
      fetch: named((url, waits) => {
        const answer = files.fetch(url, waits !== 0);
        if (answer) this.#left = answer.body;
        return answer?.status ?? PENDING;
      }),
      left: () => this.#left.length,
      take: (/** @type {number} */ to) => this.#bytes(to, this.#left.length).set(this.#left),
    };
  }

  /** In a browser, the crate proj4rs has JavaScript read its numbers. Its other imports serve its own bindings.
   * @param {string} name
   * @returns {(at: number, length: number, radix: number) => number} */
  #forProj(name) {
    return (at, length, radix) => {
      if (name.includes("_parseFloat_")) return parseFloat(text(this.#bytes(at, length)));
      if (name.includes("_parseInt_")) return parseInt(text(this.#bytes(at, length)), radix);
      throw new Error(`the module called ${name}, which the page does not have`);
    };
  }
}
