// Fetching the module, and the files that settings name by their addresses.

/** @import { Shelf } from "./messages.js" */
/** @typedef {(text: string, share?: number) => void} OnProgress */

/** The settings that the small module has the code for. */
const SMALL = new Set(
  "seed endless sun water no-water haze clouds mist at look toward above-ground fov far style plain hud no-hud size threads earth-url".split(" "),
);

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modules = new Map();

/** @param {URLSearchParams} settings */
export const needsWholeModule = (settings) => [...settings.keys()].some((name) => !SMALL.has(name));

/** @param {string} name @param {string} value */
export const namesFile = (name, value) =>
  ["world", "colormap", "track", "labels", "font"].includes(name) || (name === "landscape" && /\.toml$/i.test(value));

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

/** @param {URL} url */
async function compile(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.pathname}: the server answered ${response.status}`);
  // A browser streams and caches only what is served as this type, and not every host knows it.
  if (response.headers.get("content-type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** The small module flies generated worlds. The whole one also reads files, and packs ROMs.
 * @param {boolean} isWhole */
export function loadModule(isWhole) {
  const url = isWhole ? new URL("./whole.wasm", import.meta.url) : new URL("./small.wasm", import.meta.url);
  const module = modules.get(url.href) ?? compile(url);
  modules.set(url.href, module);
  module.catch(() => modules.delete(url.href));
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
