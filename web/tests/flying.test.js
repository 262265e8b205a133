// Pictures, input and the address.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";

import { SITE } from "./browser.js";
import { AT_REST, assertSame, difference, eventually, onBothHosts, render, visit } from "./visit.js";

const HIGH = "/?at=4000,9000,2500&look=0,0,0";
const turn = ({ look: [heading] }) => ((heading + 540) % 360) - 180;
/** Pixels of a canvas that a worker draws on, which the page's own element does not tell. */
const canvasSize = (page) => page.evaluate(() => createImageBitmap(document.querySelector("canvas")).then(({ width, height }) => [width, height]));

onBothHosts((isIsolated) => {
  test("it opens on the tour, with its own small files, which serve every key", async (t) => {
    const { page, server, requests, view, until, download } = await visit(t, { isIsolated, path: "/?threads=3&utm_source=x" });
    const first = await view();
    assert.ok((await until(({ at }) => at[0] !== first.at[0])).isTouring);
    assert.equal(page.workers().length, isIsolated ? 3 : 1);
    for (const key of "m m h h v v i i - k l c p".split(" ")) {
      const { frames } = await view();
      await page.keyboard.press(key);
      await until((view) => view.frames > frames + 1);
    }
    const shot = PNG.sync.read(await download(() => page.keyboard.press("F2")));
    assert.deepEqual([shot.width, shot.height], [480, 300]);
    await page.keyboard.press("k");
    await view();
    assert.match(String(await download(() => page.getByText("Save the path").first().click())), /^time,x,y,altitude,heading,pitch,roll\n0,.*\n\d.*\n$/);
    assert.deepEqual(requests.filter((request) => !request.startsWith(`GET ${server.url}/`)), []);
    assert.deepEqual(server.requests.filter((request) => request.endsWith(".wasm")), ["GET /lib/small.relaxed.wasm"]);
    const sizes = [...new Set(server.requests)].map((request) => gzipSync(readFileSync(SITE + request.slice(4))).length);
    assert.ok(sizes.reduce((sum, size) => sum + size) < 2e6, `gzipped bytes: ${sizes}`);
  });

  test("a link shows what the command draws", async (t) => {
    const flags = { seed: "3", at: "6000,7000,1900", look: "200,-12,8", sun: "280,9", water: "150" };
    const { page, server, picture, flight } = await visit(t, { ...AT_REST, isIsolated, path: `/?${new URLSearchParams(flags)}&no-hud` });
    const words = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    assertSame(await picture(), render(t, ...words));
    // The canvas has it too, with 16 samples once the camera has rested.
    await page.addStyleTag({ content: "#menu { display: none }" });
    const bytes = await flight(async (flight) => [...new Uint8Array(await (await flight.picture({ samples: 16 })).arrayBuffer())]);
    await eventually(async () => difference(PNG.sync.read(await page.screenshot()), PNG.sync.read(Buffer.from(bytes))), (share) => share < 0.01);
    await flight((flight) => flight.set({ style: "classic" }));
    assertSame(await picture(), render(t, ...words, "--style=classic"));
    assert.ok(!server.requests.some((request) => request.includes("whole")));
  });

  test("keys, mouse and wheel fly, and the address follows", async (t) => {
    const { page, until, view } = await visit(t, { isIsolated, path: HIGH });
    for (const [key, holds] of [
      ["w", ({ at }) => at[1] < 8980],
      ["Space", ({ at }) => at[2] > 2520],
      ["ArrowLeft", (view) => turn(view) < -10],
    ]) {
      await page.keyboard.down(key);
      await until(holds);
      await page.keyboard.up(key);
    }
    await page.mouse.move(240, 150);
    await page.mouse.wheel(0, -120);
    await until(({ fov }) => Math.abs(fov - 69.93) < 0.01);
    await page.mouse.down();
    await page.mouse.move(240, 290, { steps: 4 });
    await until(({ look }) => Math.abs(look[1]) > 3);
    await page.mouse.up();
    await page.keyboard.press("p");
    const last = await until(({ isPaused }) => isPaused);
    const query = await eventually(() => new URL(page.url()).searchParams, (query) => query.get("at") === String(last.at) && query.get("look") === String(last.look));
    const other = await (await visit(t, { ...AT_REST, isIsolated, path: `/?${query}` })).view();
    assert.deepEqual([other.at, other.look, other.fov], [last.at, last.look, (await view()).fov]);
  });

  test("touch steers, and the menu fits a phone both ways round", async (t) => {
    const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
    const { page, until } = await visit(t, { isIsolated, path: HIGH, ...phone });
    const device = await page.context().newCDPSession(page);
    const touch = (type, ...points) => device.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    const swipe = async (from, to, holds) => {
      await touch("touchStart", ...from);
      await touch("touchMove", ...to);
      await until(holds);
      await touch("touchEnd");
    };
    await swipe([[300, 200]], [[200, 200]], (view) => turn(view) > 15);
    const { x, y, width } = await page.locator("[data-stick]").boundingBox();
    await swipe([[x + width / 2, y + width / 2]], [[x + width / 2, y]], ({ at }) => at[1] < 8980);
    await swipe([[150, 200], [210, 200]], [[100, 200], [260, 200]], ({ fov }) => fov < 50);

    await page.tap("#menu");
    for (const size of [phone.viewport, { width: 640, height: 360 }]) {
      await page.setViewportSize(size);
      const box = await page.locator("#panel").boundingBox();
      assert.ok(box.x >= 0 && box.y >= 0 && box.x + box.width <= size.width && box.y + box.height <= size.height);
      assert.ok(await page.locator("#panel").evaluate((panel) => panel.scrollWidth <= panel.clientWidth));
    }
  });

  test("it fills the window at any size and pixel ratio, also in a pause", async (t) => {
    const { page } = await visit(t, { ...AT_REST, isIsolated, path: "/?style=classic&plain", deviceScaleFactor: 1.5 });
    for (const [width, height, pixels] of [[480, 300, "720,450"], [202, 500, "303,750"], [2000, 1200, "1500,900"]]) {
      await page.setViewportSize({ width, height });
      await eventually(() => canvasSize(page), (size) => String(size) === pixels);
      assert.deepEqual(await page.locator("canvas").boundingBox(), { x: 0, y: 0, width, height });
    }
  });
});

test("a gamepad flies", async (t) => {
  const { page, until } = await visit(t, { path: HIGH });
  // Chromium can be given no gamepad of its own.
  await page.evaluate(() => {
    window.pad = { axes: [0.1, -1, 0.6, 0], buttons: Array.from({ length: 16 }, () => ({ value: 0 })) };
    navigator.getGamepads = () => [null, window.pad];
    dispatchEvent(new Event("gamepadconnected"));
  });
  await until((view) => view.at[1] < 8990 && turn(view) > 5);
  await page.evaluate(() => (window.pad.buttons[1].value = 1));
  await until(({ style }) => style === "classic");
});

test("nothing is drawn in a hidden tab", async (t) => {
  const { page, view, until } = await visit(t);
  // A headless tab is never hidden of itself.
  const hide = (value) => page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
  await hide(true);
  const { frames } = await view();
  await page.waitForTimeout(700);
  assert.equal((await view()).frames, frames);
  await hide(false);
  await until((view) => view.frames > frames + 2);
});

test("with reduced motion, nothing moves until the person flies", async (t) => {
  const { page, view, until } = await visit(t, AT_REST);
  const first = await view();
  await page.waitForTimeout(500);
  assert.deepEqual([first.isPaused, (await view()).at], [true, first.at]);
  await page.keyboard.down("w");
  await until(({ at, isTouring }) => !isTouring && at[0] !== first.at[0]);
});
