// A worker. The first of a world's workers loads it and draws it; any others lend it their threads.

import { Engine, list, newMemory, text } from "./engine.js";
import { Files } from "./files.js";

/** @import { Listener } from "./engine.js" */
/** @import { Answers, Report, Request, Shelf, Words } from "./messages.js" */

/** @type {Engine} */
let engine;
/** @type {WebAssembly.Memory} */
let memory;
/** @type {OffscreenCanvasRenderingContext2D} */
let screen;
/** The last pixels, which may lie in the module's memory and last only until its next call. */
let image = new ImageData(1, 1);
let imageWidth = 1;
/** What the present call has emitted.
 * @type {Answers} */
let answers = {};
let [width, height, isVisible, isScheduled, timer] = [1, 1, false, false, 0];
/** Milliseconds that the last frame took to get from the module to the screen. */
let presenting = 0;
let frames = 0;

/** @param {Report} report */
const tell = (report) => postMessage(report);

/** A new image for each frame would keep the garbage collector busy.
 * @param {Uint8Array} bytes */
function takePixels(bytes) {
  const { buffer, byteOffset, length } = bytes;
  const fits = image.width === imageWidth && image.data.length === length;
  if (!(buffer instanceof ArrayBuffer)) {
    // A canvas takes no shared memory.
    if (!fits) image = new ImageData(new Uint8ClampedArray(length), imageWidth);
    image.data.set(bytes);
  } else if (!fits || image.data.buffer !== buffer || image.data.byteOffset !== byteOffset) {
    image = new ImageData(new Uint8ClampedArray(buffer, byteOffset, length), imageWidth);
  }
}

/** @type {Listener} */
function listen(kind, bytes) {
  if (kind === "pixels") {
    const start = performance.now();
    takePixels(bytes);
    presenting = performance.now() - start;
  } else if (kind === "rom") {
    answers.blob = new Blob([bytes.slice()]);
  } else if (kind === "error") {
    answers.error = text(bytes);
  } else if (kind === "facts" || kind === "sorted" || kind === "view" || kind === "drawn") {
    answers[kind] = list(bytes);
  } else if (kind === "note" || kind === "warning" || kind === "printed" || kind === "row" || kind === "panic") {
    tell({ kind, text: text(bytes) });
  }
}

/** @param {Words} words */
function call(...words) {
  const start = performance.now();
  answers = {};
  engine.call(...words);
  answers.milliseconds = performance.now() - start;
  return answers;
}

/** @param {WebAssembly.Module} module @param {Shelf} shelf */
function instantiate(module, shelf) {
  const files = new Files(shelf, (path, share) => tell({ kind: "reading", text: path, share }));
  engine = new Engine(module, memory, files, listen);
}

/** @param {MessagePort[]} helpers */
function enlist(helpers) {
  for (const port of helpers) port.postMessage({ memory, room: engine.roomForThread() });
}

function draw() {
  imageWidth = width;
  const { drawn, error } = call("frame", width, height);
  if (!drawn) return { error };
  const start = performance.now();
  // Resizing clears a canvas, so it waits for the frame that fills it.
  if (screen.canvas.width !== width || screen.canvas.height !== height) Object.assign(screen.canvas, { width, height });
  screen.putImageData(image, 0, 0);
  call("presented", presenting + performance.now() - start);
  frames += 1;
  const wait = Number(drawn[0]);
  if (wait === 0) schedule();
  else if (wait > 0) timer = setTimeout(schedule, wait);
  return { drawn };
}

function schedule() {
  clearTimeout(timer);
  if (isScheduled || !isVisible) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    const error = isVisible && guarded(draw)?.error;
    if (error) tell({ kind: "error", text: error });
  });
}

/** After a trap the module's memory cannot be trusted, and the page ends all its workers.
 * @template T @param {() => T} work */
function guarded(work) {
  try {
    return work();
  } catch (error) {
    isVisible = false;
    tell({ kind: "trap", text: String(error) });
    return undefined;
  }
}

/** @param {Request} request @returns {Answers | Promise<Answers>} */
function carryOut(request) {
  switch (request.kind) {
    case "canvas":
      ({ width, height } = request);
      screen = /** @type {OffscreenCanvasRenderingContext2D} */ (Object.assign(request.canvas, { width, height }).getContext("2d", { alpha: false }));
      // The module is still on its way, so the first frame is spared touching this memory.
      image = new ImageData(width, height);
      image.data.fill(0);
      screen.putImageData(image, 0, 0);
      return {};
    case "lead":
      memory = newMemory(request.helpers.length > 0);
      instantiate(request.module, request.shelf);
      enlist(request.helpers);
      return call("start", request.helpers.length, Number(request.isNew && request.helpers.length > 0));
    case "enlist":
      enlist(request.helpers);
      return {};
    case "help":
      request.lead.onmessage = ({ data }) =>
        guarded(() => {
          memory = data.memory;
          instantiate(request.module, request.shelf);
          engine.serve(data.room);
        });
      return {};
    case "show":
      ({ width, height, isVisible } = request);
      schedule();
      return {};
    case "draw":
      return draw();
    case "view":
      return { ...call("view"), frames };
    case "picture": {
      imageWidth = request.width;
      const { error } = call("picture", request.width, request.height, request.samples);
      if (error) return { error };
      const canvas = new OffscreenCanvas(request.width, request.height);
      canvas.getContext("2d")?.putImageData(image, 0, 0);
      return canvas.convertToBlob().then((blob) => ({ blob }), (error) => ({ error: String(error) }));
    }
    case "call":
      schedule();
      return call(...request.words);
  }
}

onmessage = async (/** @type {MessageEvent<Request & { id?: number }>} */ { data }) => {
  const answers = await guarded(() => carryOut(data));
  if (answers && data.id !== undefined) tell({ kind: "answer", id: data.id, answers });
};
