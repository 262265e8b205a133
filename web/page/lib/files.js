// What a worker's module may read: the person's files, those beside a world at an address, and map tiles.

/** @import { Shelf } from "./messages.js" */

/** @typedef {{ status: number, body: Uint8Array }} Answer */

/** Each read of a blob waits for another process, so small reads share one. */
const CHUNK = 1 << 20;
/** Tiles that have come, in case a block needs them again before it has the rest. */
const KEPT_ANSWERS = 256;
const PATIENCE = 30_000;

/** @param {string} url */
function getNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.timeout = PATIENCE;
  try {
    request.send();
  } catch {
    throw new Error("the server cannot be reached, or does not let other sites use its files");
  }
  const isPage = request.getResponseHeader("content-type")?.startsWith("text/html");
  return { status: request.status, body: new Uint8Array(request.response ?? []), isPage };
}

export class Files {
  #shelf;
  #onRead;
  /** @type {Map<string, Set<string>>} */
  #folders = new Map([["", new Set()]]);
  /** @type {Set<string>} */
  #missing = new Set();
  /** `undefined` while the answer is on its way.
   * @type {Map<string, Answer | Error | undefined>} */
  #answers = new Map();
  #chunk = { path: "", offset: 0, bytes: new Uint8Array() };

  /**
   * @param {Shelf} shelf
   * @param {(path: string, share: number) => void} onRead
   */
  constructor(shelf, onRead) {
    this.#shelf = shelf;
    this.#onRead = onRead;
    for (const path of shelf.blobs.keys()) {
      path.split("/").forEach((name, depth, names) => {
        const folder = names.slice(0, depth).join("/");
        this.#folders.set(folder, (this.#folders.get(folder) ?? new Set()).add(name));
      });
    }
  }

  /** @param {string} path */
  isFolder(path) {
    return this.#folders.has(path);
  }

  /** @param {string} folder */
  list(folder) {
    return [...(this.#folders.get(folder) ?? [])];
  }

  /** @param {string} path */
  find(path) {
    const [host, ...names] = path.split("/");
    const origin = this.#shelf.origins.get(host);
    if (origin && !this.#shelf.blobs.has(path) && !this.#missing.has(path)) {
      const { status, body, isPage } = getNow(`${origin}/${names.map(encodeURIComponent).join("/")}`);
      if (status >= 500) throw new Error(`the server answered ${status}`);
      // Many hosts answer with a page of their own for a file that they do not have.
      if (status === 200 && !isPage) this.#shelf.blobs.set(path, new Blob([body]));
      else this.#missing.add(path);
    }
    return this.#shelf.blobs.get(path);
  }

  /** Tells whether the file is there.
   * @param {string} path @param {number} offset @param {Uint8Array} into */
  read(path, offset, into) {
    const blob = this.find(path);
    if (!blob) return false;
    const end = offset + into.length;
    let chunk = this.#chunk;
    if (chunk.path !== path || offset < chunk.offset || end > chunk.offset + chunk.bytes.length) {
      const part = blob.slice(offset, Math.max(end, offset + CHUNK));
      chunk = this.#chunk = { path, offset, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(part)) };
      this.#onRead(path, (offset + part.size) / blob.size);
    }
    into.set(chunk.bytes.subarray(offset - chunk.offset, end - chunk.offset));
    return true;
  }

  /** Unless it `waits`, it gives nothing until the answer has come.
   * @param {string} url @param {boolean} waits
   * @returns {Answer | undefined} */
  fetch(url, waits) {
    const answer = this.#answers.get(url);
    if (answer instanceof Error || (answer && answer.status !== 200 && answer.status !== 404)) {
      // The next call asks again.
      this.#answers.delete(url);
    }
    if (answer instanceof Error) throw answer;
    if (answer || waits) return answer ?? getNow(url);
    if (!this.#answers.has(url)) void this.#request(url);
    return undefined;
  }

  /** @param {string} url */
  async #request(url) {
    this.#answers.set(url, undefined);
    for (const old of [...this.#answers.keys()].slice(0, -KEPT_ANSWERS)) this.#answers.delete(old);
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE) });
      this.#answers.set(url, { status: response.status, body: new Uint8Array(await response.arrayBuffer()) });
    } catch (error) {
      this.#answers.set(url, new Error(String(error)));
    }
  }
}
