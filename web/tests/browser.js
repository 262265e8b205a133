// Chromium, and a server of the site on 127.0.0.1.

import { execFileSync } from "node:child_process";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SITE = join(ROOT, "target/web");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

/** The real files. */
export function data(name = "") {
  const folder = process.env.SKYRIDGE_TEST_DATA;
  if (!folder) throw new Error("set SKYRIDGE_TEST_DATA to the folder of real files");
  return join(folder, name);
}

/** Serves each of the `folders` under its prefix, and lists the paths that were asked for. `intercept` may give content in place of a file. */
export async function serve(folders, { isIsolated = false, isShared = false, intercept } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname)).replace(/\/$/, "/index.html");
    requests.push(`${request.method} ${path}`);
    if (isShared) response.setHeader("Access-Control-Allow-Origin", "*");
    if (isIsolated) response.setHeader("Cross-Origin-Opener-Policy", "same-origin").setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    const page = intercept?.(path);
    if (page !== undefined) return response.writeHead(200, { "Content-Type": "text/html" }).end(page);
    const prefix = Object.keys(folders).findLast((prefix) => path.startsWith(prefix));
    const file = join(folders[prefix], path.slice(prefix.length));
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile()) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[extname(file)] ?? "application/octet-stream", "Content-Length": found.size });
    createReadStream(file).pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** With these, Chromium can look up no host. */
export const NO_NETWORK = ["--no-proxy-server", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** The system's Chromium. */
export function launch(args = []) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...NO_NETWORK, ...args] });
}
