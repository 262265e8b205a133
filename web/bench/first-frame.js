// From navigation until the first frame is in the page, in a browser that has never seen the site.
// No debugger is attached, since its traffic would take a share of the cores.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { NO_NETWORK, SITE, serve } from "../tests/browser.js";

/** The browser's own start is not the page's. */
const WAITING_PAGE = `<link rel="icon" href="icon.svg"><script>setTimeout(() => location = "/", 3000)</script>`;
const STOPWATCH = `<script>new MutationObserver((_, observer) => {
  if (!document.querySelector("canvas")) return;
  fetch("/time/" + performance.now());
  observer.disconnect();
}).observe(document, { childList: true, subtree: true })</script>`;

export async function firstFrame(isIsolated, site = SITE) {
  const stop = new EventTarget();
  const intercept = (path) => {
    if (path.startsWith("/time/")) stop.dispatchEvent(new CustomEvent("time", { detail: Number(path.slice(6)) }));
    if (path === "/index.html") return readFileSync(join(site, path), "utf8").replace("<head>", `<head>${STOPWATCH}`);
    return path === "/wait" ? WAITING_PAGE : undefined;
  };
  const [server, profile] = [await serve({ "/": site }, { isIsolated, intercept }), mkdtempSync(join(tmpdir(), "skyridge-"))];
  const flags = ["--headless", "--no-first-run", "--window-size=1280,720", `--user-data-dir=${profile}`, ...NO_NETWORK];
  if (process.getuid() === 0) flags.push("--no-sandbox");
  const browser = spawn("chromium", [...flags, "--remote-debugging-port=0", `${server.url}/wait`], { stdio: "ignore", detached: true });
  try {
    const [{ detail: time }] = await once(stop, "time", { signal: AbortSignal.timeout(30_000) });
    const paths = [...new Set(server.requests)].map((request) => request.slice(4)).filter((path) => path.includes(".") && !path.startsWith("/time/"));
    return { time, bytes: paths.reduce((sum, path) => sum + gzipSync(readFileSync(join(site, path))).length, 0) };
  } finally {
    // With all its processes, which would else go on writing the profile.
    process.kill(-browser.pid, "SIGKILL");
    await once(browser, "exit");
    server.close();
    rmSync(profile, { recursive: true, maxRetries: 10 });
  }
}
