// A person's visit to the site, and the command to compare it with.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, before, describe } from "node:test";

import { PNG } from "pngjs";

import { ROOT, SITE, launch, serve } from "./browser.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Defines the same tests for a plain host, and for one that isolates the page. */
export function onBothHosts(define) {
  for (const isIsolated of [false, true]) describe(isIsolated ? "isolated" : "on a plain host", () => define(isIsolated));
}

/** Opens the site, and fails the test if the console has an error that `mayLog` does not match. */
export async function visit(test, { isIsolated = false, path = "/", folders = {}, prepare, mayLog = /^$/, ...options } = {}) {
  const server = await serve({ "/": SITE, ...folders }, { isIsolated });
  const context = await browser.newContext({ viewport: { width: 480, height: 300 }, ...options });
  context.setDefaultTimeout(120_000);
  const [page, errors, requests] = [await context.newPage(), [], []];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (line) => ["error", "warning"].includes(line.type()) && !mayLog.test(line.text()) && errors.push(line.text()));
  context.on("request", (request) => request.url().startsWith("blob:") || requests.push(`${request.method()} ${request.url()}`));
  test.after(async () => {
    await context.close();
    server.close();
    assert.deepEqual(errors, []);
  });
  if (prepare) await page.addInitScript(prepare);
  await page.goto(server.url + path);
  await page.waitForSelector("canvas");

  const flight = (work, argument) =>
    page.evaluateHandle(async () => (await import("./main.js")).flight).then((handle) => handle.evaluate(work, argument));
  const view = () => flight((flight) => flight.view());
  return {
    page,
    server,
    requests,
    flight,
    view,
    /** Waits for a view of which this holds. */
    until: (holds) => eventually(view, holds),
    /** Does something, and waits for the world that it opens or the error that it shows. */
    async outcome(act) {
      await flight((flight) => {
        const errors = document.querySelector("#errors");
        window.outcome = new Promise((resolve) => {
          flight.addEventListener("open", () => resolve("open"), { once: true });
          new MutationObserver(() => errors.firstChild && resolve(errors.querySelector("span").textContent)).observe(errors, { childList: true });
        });
      });
      await act();
      return page.evaluate(() => window.outcome);
    },
    async picture([width, height] = [320, 180]) {
      const bytes = await flight(async (flight, size) => [...new Uint8Array(await (await flight.picture(size)).arrayBuffer())], { width, height, samples: 1 });
      return PNG.sync.read(Buffer.from(bytes));
    },
    async download(act) {
      const [file] = await Promise.all([page.waitForEvent("download"), act()]);
      return readFileSync(await file.path());
    },
    /** Each is a path, or a name and its content. */
    async drop(...files) {
      const named = files.map((file) => (Array.isArray(file) ? file : [basename(file), readFileSync(file)]));
      await page.evaluate((files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, base64] of files) dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      }, named.map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]));
    },
  };
}

export async function eventually(read, holds) {
  for (const end = Date.now() + 90_000; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    const value = await read();
    if (holds(value)) return value;
    assert.ok(Date.now() < end, `${holds} never held; the last was ${JSON.stringify(value)}`);
  }
}

export function folder(test) {
  const path = mkdtempSync(join(tmpdir(), "skyridge-"));
  test.after(() => rmSync(path, { recursive: true }));
  return path;
}

/** Runs the command that `cargo build` has made. */
export function skyridge(cwd, ...words) {
  const { error, status, stderr } = spawnSync(join(ROOT, "target/debug/skyridge"), words, { cwd, encoding: "utf8" });
  if (error) throw error;
  return { status, stderr };
}

/** The command's picture, as `picture` takes one in the page. */
export function render(test, ...words) {
  const path = join(folder(test), "native.png");
  const { status, stderr } = skyridge(ROOT, "render", ...words, "--size", "320x180", "--samples", "1", "-o", path);
  assert.equal(status, 0, stderr);
  return PNG.sync.read(readFileSync(path));
}

/** The share of pixels that differ by more than 3 in a channel. Between vector levels it may be 1%. */
export function difference(a, b) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) count += Number([0, 1, 2].some((part) => Math.abs(a.data[at + part] - b.data[at + part]) > 3));
  return count / (a.width * a.height);
}

export function assertSame(a, b) {
  assert.ok(difference(a, b) <= 0.01, `${(100 * difference(a, b)).toFixed(1)}% of the pixels differ`);
}

/** With this the page opens paused, at the time at which the command draws. */
export const AT_REST = { reducedMotion: "reduce" };
