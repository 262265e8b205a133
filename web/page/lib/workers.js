// The workers of one world, and their canvas. Ending them frees all that the world took.

/** @import { Answers, Report, Request, Shelf, Words } from "./messages.js" */

/** The module has stopped, and its workers with it. */
export class Trap extends Error {}

/** The browser has compiled what these have run.
 * @type {WeakSet<WebAssembly.Module>} */
const used = new WeakSet();

export class Workers {
  canvas = document.createElement("canvas");
  /** @type {Worker[]} */
  #all = [];
  /** @type {Map<number, { resolve: (answers: Answers) => void, reject: (error: Error) => void }>} */
  #asked = new Map();
  #lastId = 0;
  #panic = "";
  /** @type {Error | undefined} */
  #ended;
  #onReport;
  #lead = this.#start();
  /** @type {Worker[]} */
  #helpers;
  /** @type {{ module: WebAssembly.Module, shelf: Shelf } | undefined} */
  #setup;

  /** The workers start at once, while the module may still be on its way.
   * @param {number} threads @param {(report: Report) => void} onReport */
  constructor(threads, onReport) {
    this.#onReport = onReport;
    this.#helpers = Array.from({ length: threads - 1 }, () => this.#start());
  }

  get hasThreads() {
    return this.#helpers.length > 0;
  }

  #start() {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => this.#receive(data);
    worker.onerror = () => this.end(new Error("the page's own files could not be loaded"));
    this.#all.push(worker);
    return worker;
  }

  /** @param {Report} report */
  #receive(report) {
    if (this.#ended) return;
    if (report.kind === "answer") {
      const [asked, { error }] = [this.#asked.get(report.id), report.answers];
      this.#asked.delete(report.id);
      if (error) asked?.reject(new Error(error));
      else asked?.resolve(report.answers);
    } else if (report.kind === "panic") {
      this.#panic = report.text;
    } else if (report.kind === "trap") {
      const text = `the renderer has stopped, perhaps for lack of memory (${this.#panic || report.text})`;
      this.end(new Trap(text));
      this.#onReport({ kind: "trap", text });
    } else {
      this.#onReport(report);
    }
  }

  /** @param {Worker[]} helpers */
  #introduce(helpers) {
    return helpers.map((helper) => {
      const { port1: lead, port2: port } = new MessageChannel();
      helper.postMessage({ kind: "help", ...this.#setup, lead }, [lead]);
      return port;
    });
  }

  /** For those that will draw.
   * @param {{ width: number, height: number }} size */
  giveCanvas({ width, height }) {
    const canvas = this.canvas.transferControlToOffscreen();
    this.#lead.postMessage({ kind: "canvas", canvas, width, height }, [canvas]);
  }

  /** @param {WebAssembly.Module} module @param {Shelf} shelf */
  load(module, shelf) {
    this.#setup = { module, shelf };
    const helpers = this.#introduce(this.#helpers);
    const isNew = !used.has(module);
    used.add(module);
    return this.ask({ kind: "lead", module, shelf, helpers, isNew }, helpers);
  }

  /** More threads, to load land beside the flight. Without threads, it is loaded between frames.
   * @param {number} count */
  addLoaders(count) {
    if (!this.hasThreads) return;
    const helpers = this.#introduce(Array.from({ length: count }, () => this.#start()));
    this.#lead.postMessage({ kind: "enlist", helpers }, helpers);
  }

  /** @param {Request} request @param {Transferable[]} transfer @returns {Promise<Answers>} */
  ask(request, transfer = []) {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      this.#asked.set(++this.#lastId, { resolve, reject });
      this.#lead.postMessage({ ...request, id: this.#lastId }, transfer);
    });
  }

  /** @param {Words} words */
  call(...words) {
    return this.ask({ kind: "call", words });
  }

  /** With no wait for an answer.
   * @param {Request} request */
  send(request) {
    this.#lead.postMessage(request);
  }

  /** @param {Error} reason */
  end(reason = new DOMException("another world has taken its place", "AbortError")) {
    this.#ended ??= reason;
    for (const worker of this.#all) worker.terminate();
    for (const { reject } of this.#asked.values()) reject(reason);
    this.#asked.clear();
  }
}
