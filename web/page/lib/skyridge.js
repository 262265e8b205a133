// The module that pages import. `skyridge.d.ts` describes it.

import { loadModule, needsWholeModule, shelve, threadsFor } from "./downloads.js";
import { listenToDesk } from "./input.js";
import { Screen } from "./screen.js";
import { LASTING, VIEW, changed, fromPairs, only, parseView, regionAround, withLook, withView } from "./settings.js";
import { listenToGamepads, listenToTouch } from "./sticks.js";
import { Trap, Workers } from "./workers.js";

/** @import { Report, Shelf, Words } from "./messages.js" */
/** @import { Events, Settings, Skyridge as Declared, View, World } from "./skyridge.js" */

/**
 * @typedef {object} Order A world to load.
 * @property {URLSearchParams} settings
 * @property {Shelf} shelf
 * @property {boolean} hasFiles
 * @property {boolean} [fliesOn] The land is the same, so the camera stays.
 * @property {boolean} [isWhole] Which module.
 */

/** @typedef {(signal: AbortSignal) => Promise<Order>} Prepare */
/** @typedef {{ order: Order, workers: Workers, world: World, first: View, path: string }} Flight */

/** Most of their time may go on waiting for a server. */
const LOADERS = 4;

/** @implements {Declared} */
export class Skyridge extends EventTarget {
  #life = new AbortController();
  #loading = new AbortController();
  /** Settles when the present load has ended, well or not.
   * @type {Promise<unknown> | undefined} */
  #running;
  #jobs = 0;
  /** The keys that are down and the sticks, which a new world must be told too.
   * @type {Map<string | number, Words>} */
  #held = new Map();
  #screen;
  /** @type {Flight | undefined} */
  #flight;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    super();
    const { signal } = this.#life;
    this.#screen = new Screen(parent, () => this.#flight?.workers.send({ kind: "show", ...this.#screen.state }), signal);
    this.element = this.#screen.element;
    const send = this.#send.bind(this);
    const keys = { KeyN: () => this.#told(this.#nextLandscape()), F2: () => this.#told(this.#screenshot()) };
    listenToDesk(this.#screen, send, keys, signal);
    listenToTouch(this.element, send, signal);
    // Looking for gamepads would take time from the first frame.
    this.addEventListener("open", () => listenToGamepads(send, () => this.#screen.isInUse, signal), { once: true });
  }

  get world() {
    return this.#flight?.world;
  }

  /** @param {Settings} settings */
  async open(settings = {}) {
    const shelf = { blobs: new Map(), origins: new Map() };
    await this.#load(async () => ({ settings: changed(await this.#lasting(), settings), shelf, hasFiles: false }));
  }

  /** @param {Iterable<File> | Map<string, Blob>} files @param {Settings} settings */
  async openFiles(files, settings = {}) {
    const blobs = files instanceof Map ? files : new Map([...files].map((file) => [file.webkitRelativePath || file.name, file]));
    const [shelf, own] = [{ blobs, origins: new Map() }, changed(new URLSearchParams(), settings)];
    await this.#loadNext(async (signal) => {
      const mayDrape = Boolean(this.world?.hasFiles && this.world.settings.has("world") && !own.has("encoding"));
      const names = new Set([...blobs.keys()].map((path) => path.split("/")[0]));
      const { sorted = [] } = await this.#aside(shelf, signal, "sort", Number(mayDrape), ...names);
      const found = fromPairs(sorted);
      if (found.size === 0) throw new Error("there is no file here to open");
      if (found.has("world") || !this.#flight) {
        return { settings: changed(changed(await this.#lasting(), found), own), shelf, hasFiles: true };
      }
      const order = await this.#present();
      for (const [name, path] of found) {
        order.settings.delete(name, name === "colormap" ? undefined : path);
        order.settings.append(name, path);
      }
      const all = { ...order.shelf, blobs: new Map([...order.shelf.blobs, ...blobs]) };
      // A track brings its own view.
      const kept = only(order.settings, (name) => !found.has("track") || !VIEW.includes(name));
      return { settings: changed(kept, own), shelf: all, hasFiles: true, fliesOn: !found.has("track") };
    });
  }

  /** @param {Settings} settings */
  async change(settings) {
    await this.#loadNext(async () => {
      const order = await this.#present();
      const movesCamera = [...changed(new URLSearchParams(), settings).keys()].some((name) => VIEW.includes(name));
      return { ...order, settings: changed(order.settings, settings), fliesOn: !movesCamera };
    });
  }

  /** @type {Declared["set"]} */
  set({ sun, style, showsInstruments, isPaused }) {
    if (sun) this.#send("sun", ...sun);
    if (style) this.#send("classic", Number(style === "classic"));
    if (showsInstruments !== undefined) this.#send("instruments", Number(showsInstruments));
    if (isPaused !== undefined) this.#send("pause", Number(isPaused));
  }

  tour() {
    this.#send("tour");
  }

  async view() {
    return viewOf(this.#open.workers);
  }

  async settings() {
    const { order, first, workers } = this.#open;
    return withView(order.settings, await viewOf(workers), first);
  }

  /** @type {Declared["picture"]} */
  async picture({ width = this.#screen.fullSize[0], height = this.#screen.fullSize[1], samples = 4 } = {}) {
    if (![width, height].every((side) => Number.isInteger(side) && side >= 1 && side <= 8192)) {
      throw new RangeError("a picture's sides are whole numbers from 1 to 8192");
    }
    const asked = this.#open.workers.ask({ kind: "picture", width, height, samples });
    return /** @type {Blob} */ ((await this.#busy("Drawing the picture", asked)).blob);
  }

  async rom() {
    const pack = async () => {
      const [{ settings, shelf }, { signal }] = [await this.#present(), this.#life];
      if (!this.world?.altitudes && !settings.has("region")) settings.set("region", String(regionAround(await this.view())));
      return this.#aside(shelf, signal, "pack", ...(await shelve(settings, shelf, () => {}, signal)));
    };
    return /** @type {Blob} */ ((await this.#busy("Packing the ROM", pack())).blob);
  }

  close() {
    this.#life.abort();
    this.#loading.abort();
    this.#flight?.workers.end();
    this.#flight = undefined;
  }

  get #open() {
    if (!this.#flight) throw new Error("no world is open");
    return this.#flight;
  }

  /** @param {Words} words */
  #send(...words) {
    const [name, key] = words;
    if (name === "blur") this.#held.clear();
    else if (name === "release") this.#held.delete(key);
    else if (name === "sticks") this.#held.set(name, words);
    else if (name === "press") this.#held.set(key, ["keep", key]);
    this.#flight?.workers.send({ kind: "call", words });
  }

  /** @template {keyof Events} K @param {K} type @param {Events[K]["detail"]} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** For work that no caller waits for.
   * @param {Promise<unknown>} work */
  #told(work) {
    work.catch(({ name, message }) => name === "AbortError" || this.#emit("message", { kind: "error", text: message }));
  }

  /** @template T @param {string} text @param {Promise<T>} work */
  #busy(text, work) {
    this.#jobs += 1;
    this.#emit("progress", { text });
    return work.finally(() => --this.#jobs || this.#emit("progress", null));
  }

  /** The order for the world as it looks now. */
  async #present() {
    const { order, first, workers } = this.#open;
    // A module that has stopped tells no view.
    const view = await viewOf(workers).catch(() => first);
    return { ...order, settings: withLook(order.settings, view, first) };
  }

  async #lasting() {
    const settings = this.#flight ? (await this.#present()).settings : new URLSearchParams();
    return only(settings, (name) => LASTING.includes(name));
  }

  /** One call in a worker of its own, so that the flight goes on.
   * @param {Shelf} shelf @param {AbortSignal} signal @param {Words} words */
  async #aside(shelf, signal, ...words) {
    const workers = new Workers(1, (report) => report.kind === "note" && this.#report(report));
    signal.addEventListener("abort", () => workers.end());
    try {
      await workers.load(await loadModule(true, false), shelf);
      return await workers.call(...words);
    } finally {
      workers.end();
    }
  }

  /** Takes the place of any load that is running.
   * @param {Prepare} prepare */
  #load(prepare) {
    this.#loading.abort();
    const loading = (this.#loading = new AbortController());
    const load = async () => {
      this.#life.signal.throwIfAborted();
      const order = await prepare(loading.signal);
      const isWhole = order.isWhole || needsWholeModule(order.settings);
      await this.#fly({ ...order, isWhole }, loading.signal).catch((error) => {
        // The small module traps where it lacks the code.
        if (isWhole || !(error instanceof Trap)) throw error;
        return this.#fly({ ...order, isWhole: true }, loading.signal);
      });
    };
    const loaded = this.#busy("Loading", load()).finally(() => {
      loading.abort();
      if (this.#loading === loading) this.#running = undefined;
    });
    this.#running = loaded.catch(() => {});
    return loaded;
  }

  /** For a load that builds on the world before it.
   * @param {Prepare} prepare */
  async #loadNext(prepare) {
    while (this.#running) await this.#running;
    return this.#load(prepare);
  }

  /** @param {Order} order @param {AbortSignal} signal */
  async #fly(order, signal) {
    signal.throwIfAborted();
    const { settings, shelf } = order;
    const workers = new Workers(threadsFor(settings), (report) => this.#report(report, workers));
    const isShown = () => this.#flight?.workers === workers;
    signal.addEventListener("abort", () => isShown() || workers.end());
    /** @param {string} text @param {number} [share] */
    const progress = (text, share) => signal.aborted || this.#emit("progress", { text, share });
    try {
      const fetched = Promise.all([loadModule(Boolean(order.isWhole), workers.hasThreads), shelve(settings, shelf, progress, signal)]);
      workers.giveCanvas(this.#screen.state);
      const [module, words] = await fetched;
      progress("Shaping the land");
      await workers.load(module, shelf);
      const facts = fromPairs((await workers.call("open", ...words)).facts ?? []);
      if (facts.has("streamed")) workers.addLoaders(LOADERS);
      const first = await viewOf(workers);
      await this.#takeOver(workers, order);
      workers.send({ kind: "show", ...this.#screen.state, isVisible: false });
      await workers.ask({ kind: "draw" });
      this.#flight?.workers.end();
      this.#flight = { order, workers, first, world: worldOf(order, facts), path: "" };
    } finally {
      if (!isShown()) workers.end();
    }
    this.#screen.show(workers.canvas);
    workers.send({ kind: "show", ...this.#screen.state });
    for (const words of this.#held.values()) workers.send({ kind: "call", words });
    this.#emit("open", this.#flight.world);
  }

  /** Sets the new world's camera going.
   * @param {Workers} workers @param {Order} order */
  async #takeOver(workers, order) {
    const old = order.fliesOn ? await this.#flight?.workers.call("view").catch(() => undefined) : undefined;
    if (old?.view) {
      const view = fromPairs(old.view);
      await workers.call("resume", ...(view.get("shot") ?? "").split(","));
      await workers.call("pause", Number(view.has("paused")));
    } else if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
      await workers.call("hold");
    } else if (!this.#flight && !matchMedia("(pointer: coarse)").matches) {
      await workers.call("greet");
    }
  }

  /** @param {Report} report @param {Workers} [from] */
  #report(report, from) {
    const flight = this.#flight?.workers === from ? this.#flight : undefined;
    if (report.kind === "reading" && !flight) {
      const isRead = report.share >= 1;
      this.#emit("progress", isRead ? { text: "Shaping the land" } : { text: `Reading ${report.text}`, share: report.share });
    } else if (report.kind === "note" || report.kind === "warning" || report.kind === "error") {
      this.#emit("message", { kind: report.kind, text: report.text });
    } else if (report.kind === "printed") {
      this.#emit("message", { kind: "note", text: report.text });
    } else if (report.kind === "row" && flight) {
      flight.path += report.text;
      this.#emit("file", new File([flight.path], "skyridge-path.csv", { type: "text/csv" }));
    } else if (report.kind === "trap" && flight) {
      if (flight.order.isWhole) this.#emit("message", { kind: "error", text: report.text });
      else if (!this.#running) this.#told(this.#load(async () => ({ ...flight.order, isWhole: true })));
    }
  }

  async #nextLandscape() {
    await this.#running;
    const { settings, landscapes } = this.#open.world;
    const next = landscapes.indexOf(settings.get("landscape")?.toLowerCase() ?? "") + 1;
    const landscape = landscapes[next % landscapes.length];
    await this.change({ landscape });
    this.#emit("message", { kind: "note", text: `Landscape: ${landscape}` });
  }

  async #screenshot() {
    this.#emit("file", new File([await this.picture()], "skyridge-shot.png", { type: "image/png" }));
  }
}

/** @param {Workers} workers */
async function viewOf(workers) {
  const { view = [], frames = 0 } = await workers.ask({ kind: "view" });
  return parseView(view, frames);
}

/** @param {Order} order @param {URLSearchParams} facts @returns {World} */
function worldOf({ settings, hasFiles }, facts) {
  /** @param {string} name */
  const numbers = (name) => facts.get(name)?.split(",").map(Number);
  return {
    settings: new URLSearchParams(settings),
    hasFiles,
    altitudes: numbers("altitudes"),
    water: numbers("water")?.[0],
    latitude: numbers("latitude")?.[0],
    landscapes: facts.get("landscapes")?.split(",") ?? [],
  };
}
