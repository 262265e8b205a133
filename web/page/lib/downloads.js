// Fetching the module, and the files that settings name by their addresses.

import { namesFile } from "./settings.js";

/** @import { Shelf } from "./messages.js" */
/** @typedef {(text: string, share?: number) => void} OnProgress */

/** The settings that the small module lacks the code for. Any that is missing here costs only a second try. */
const NOT_SMALL = ["world", "earth", "endless", "landscape", "colormap", "track", "labels", "font", "region", "projection"];
/** More would take longer to start than they save. */
const MOST_THREADS = 16;

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modules = new Map();

/** @param {URLSearchParams} settings */
export const needsWholeModule = (settings) => NOT_SMALL.some((name) => settings.has(name));

/** @param {URLSearchParams} settings */
export function threadsFor(settings) {
  const wanted = Math.floor(Number(settings.get("threads"))) || navigator.hardwareConcurrency;
  return crossOriginIsolated ? Math.max(1, Math.min(wanted, MOST_THREADS)) : 1;
}

/** @param {Response} response @param {(share?: number) => void} onShare */
async function body(response, onShare) {
  // The length of a compressed answer is not that of what arrives.
  const length = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
  let received = 0;
  const counter = new TransformStream({
    transform(/** @type {Uint8Array} */ part, next) {
      received += part.length;
      onShare(length ? received / length : undefined);
      next.enqueue(part);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).blob();
}

/** A module whose one function ends in a relaxed swizzle. */
const RELAXED_SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 0, 253, 128, 2, 11];

/** @param {URL} url @param {boolean} hasThreads */
async function compile(url, hasThreads) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.pathname}: the server answered ${response.status}`);
  // A browser streams and caches only what is served as this type, and not every host knows it.
  if (!hasThreads && response.headers.get("content-type") === "application/wasm") {
    return WebAssembly.compileStreaming(response);
  }
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (hasThreads) {
    // Threads need the same module, but for the flag that says that its memory is shared.
    const memory = "\x06memory\x02";
    bytes[String.fromCharCode(...bytes.subarray(0, 8192)).indexOf(memory) + memory.length] |= 2;
  }
  return WebAssembly.compile(bytes);
}

/** The small module flies the built-in world and its seeds. The whole one does all the rest.
 * @param {boolean} isWhole @param {boolean} hasThreads */
export function loadModule(isWhole, hasThreads) {
  // Each is written out, so that a bundler finds it.
  const urls = WebAssembly.validate(Uint8Array.from(RELAXED_SIMD))
    ? [new URL("./small.relaxed.wasm", import.meta.url), new URL("./whole.relaxed.wasm", import.meta.url)]
    : [new URL("./small.wasm", import.meta.url), new URL("./whole.wasm", import.meta.url)];
  const key = String([isWhole, hasThreads]);
  const module = modules.get(key) ?? compile(urls[Number(isWhole)], hasThreads);
  modules.set(key, module);
  module.catch(() => modules.delete(key));
  return module;
}

/** Puts the files that the settings name on the shelf, and gives the settings with their paths there.
 * @param {URLSearchParams} settings @param {Shelf} shelf @param {OnProgress} onProgress @param {AbortSignal} signal */
export async function shelve(settings, shelf, onProgress, signal) {
  const paths = [...shelf.blobs.keys()];
  const words = [];
  for (const [name, value] of settings) {
    const isOwn = () => paths.some((path) => path === value || path.startsWith(`${value}/`));
    const isAddress = namesFile(name, value) && !isOwn();
    words.push(`${name}=${isAddress ? await download(value, shelf, onProgress, signal) : value}`);
  }
  return words;
}

/** @param {string} address @param {Shelf} shelf @param {OnProgress} onProgress @param {AbortSignal} signal */
async function download(address, shelf, onProgress, signal) {
  const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Error(`${address}: expected an address that starts with http:// or https://`);
  }
  const template = url.href.replace(/%7B(z|x|-?y)%7D/gi, "{$1}");
  if (template.includes("{z}")) return template;
  const path = url.host + url.pathname.replace(/(%[0-9a-f]{2})+/gi, percentDecoded);
  shelf.origins.set(url.host, url.origin);
  if (shelf.blobs.has(path)) return path;
  const response = await fetch(url, { signal }).catch((error) => {
    if (signal.aborted) throw error;
    throw new Error(`${path}: the server cannot be reached, or does not let other sites use its files`);
  });
  if (!response.ok) throw new Error(`${path}: the server answered ${response.status}`);
  shelf.blobs.set(path, await body(response, (share) => onProgress(`Fetching ${path}`, share)));
  return path;
}

/** Unlike `decodeURIComponent`, it takes any bytes.
 * @param {string} escapes */
const percentDecoded = (escapes) => new URLSearchParams(`a=${escapes}`).get("a") ?? "";
