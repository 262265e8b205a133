// The menu, and the module for other pages.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { hourOf, sunAt } from "../page/hour.js";
import { ROOT, SITE, data, serve } from "./browser.js";
import { AT_REST, assertSame, eventually, folder, onBothHosts, render, skyridge, visit } from "./visit.js";

test("the keyboard works the menu, and every control has a name", async (t) => {
  const { page, until, outcome, flight } = await visit(t, AT_REST);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  assert.equal(await outcome(() => press("Tab", "Enter", "ArrowDown")), "open");
  assert.equal(await flight((flight) => String(flight.world.settings)), "seed=7");
  await press("Tab", "Tab", "Tab", "Tab", "Home");
  await until(({ sun }) => sun[1] < -20);
  await press("Tab", "Tab", "ArrowDown", "Tab", "Space");
  await until(({ style, showsInstruments }) => style === "classic" && !showsInstruments);
  await page.locator("#earth-form").evaluate((form) => (form.hidden = false));
  const controls = (await page.locator("#panel").ariaSnapshot()).match(/- (button|combobox|slider|checkbox|textbox|spinbutton).*/g);
  assert.ok(controls.length > 20);
  assert.deepEqual(controls.filter((control) => !/^- \w+ "/.test(control)), []);
  await press("Escape");
  assert.ok(await page.locator("#panel").isHidden());
  assert.ok(await flight((flight) => document.activeElement === flight.element));
});

test("landscape and water change under the same view, which the link and the picture keep", async (t) => {
  const options = { ...AT_REST, path: "/?at=2485,11964,900&look=70,-9,0&no-hud", permissions: ["clipboard-read", "clipboard-write"] };
  const { page, outcome, picture, download } = await visit(t, options);
  await page.click("#menu");
  await page.fill("#hour", "9");
  assert.equal(await outcome(() => page.selectOption("#landscape", "desert")), "open");
  assert.equal(await outcome(() => page.fill("#water", "200")), "open");
  await page.click("#link");
  await page.getByText("is copied").waitFor();
  const link = new URL(await page.evaluate(() => navigator.clipboard.readText())).searchParams;
  assert.deepEqual(["landscape", "water", "at"].map((name) => link.get(name)), ["desert", "200", "2485,11964,900"]);
  assertSame(await picture(), render(t, ...[...link].map(([name, value]) => `--${name}${value && "="}${value}`)));
  assert.equal(PNG.sync.read(await download(() => page.click("#picture"))).width, 480);
  await page.click("#full-screen");
  await page.waitForFunction(() => document.fullscreenElement);
  await page.click("#help");
  assert.ok(await page.getByRole("dialog", { name: "How to fly" }).isVisible());
});

test("changes wait for a running load, and held keys go on in the new world", async (t) => {
  const { page, flight, until, view } = await visit(t, { path: "/?at=4000,9000,2500&look=0,0,0" });
  await page.keyboard.down("w");
  const settings = await flight(async (flight) => {
    await Promise.all([flight.open({ seed: 5, at: [4000, 9000, 2500], look: [0, 0, 0] }), flight.change({ water: 5 }), flight.change({ clouds: 0 })]);
    return ["seed", "water", "clouds"].map((name) => flight.world.settings.get(name));
  });
  assert.deepEqual(settings, ["5", "5", "0"]);
  assert.ok(await page.locator("#progress").isHidden());
  const { at: [, y] } = await view();
  await until(({ at }) => at[1] < y - 50);
});

test("the Earth stays chosen when a world that was passed on the way opens", async (t) => {
  const { page, outcome } = await visit(t, AT_REST);
  await page.click("#menu");
  await outcome(() => page.selectOption("#world", "seed").then(() => page.selectOption("#world", "earth")));
  assert.ok(await page.locator("#lat-lon").isVisible());
});

test("the sun of an hour is where an almanac has it", () => {
  // At noon it is 90 degrees, less the latitude, plus the declination; and due south, or north below the equator.
  assert.deepEqual(sunAt(12, 46).map(Math.round), [180, 59]);
  assert.deepEqual(sunAt(12, -46).map((degrees) => Math.round(degrees) % 360), [0, 59]);
  assert.deepEqual(sunAt(6, 0).map((degrees) => Math.abs(Math.round(degrees))), [75, 0]);
  assert.equal(hourOf(sunAt(17.25, 30), 30), 17.25);
});

/** The Earth's tiles are Terrarium, and the real ones here are Terrain-RGB. */
function asTerrarium(path) {
  if (!existsSync(data(`earth/tirol${path}`))) return undefined;
  const tile = PNG.sync.read(readFileSync(data(`earth/tirol${path}`)));
  for (let at = 0; at < tile.data.length; at += 4) {
    const metres = tile.data.readUIntBE(at, 3) / 10 - 10000;
    tile.data.writeUIntBE(Math.round((metres + 32768) * 256), at, 3);
  }
  return PNG.sync.write(tile, { deflateLevel: 1, filterType: 0 });
}

onBothHosts((isIsolated) => {
  test("a place on Earth comes from the tile server, and only once it is picked", async (t) => {
    const tiles = await serve({ "/": data("earth/tirol") }, { isShared: true, intercept: asTerrarium });
    t.after(tiles.close);
    const path = `/?earth-url=${encodeURIComponent(`${tiles.url}/{z}/{x}/{y}.png`)}`;
    const { page, server, requests, outcome, until, download } = await visit(t, { isIsolated, path, mayLog: /404/ });
    await page.click("#menu");
    await page.selectOption("#world", "earth");
    await page.fill("#lat-lon", "47.26° N, 11.39° E");
    assert.deepEqual(tiles.requests, []);
    assert.equal(await outcome(() => page.press("#lat-lon", "Enter")), "open");
    // Innsbruck lies at 575 m, and the camera is 800 m above it.
    const { at } = await until(({ isLoading, frames }) => !isLoading && frames > 3);
    assert.ok(Math.abs(at[0] - 47.26) < 1e-4 && Math.abs(at[1] - 11.39) < 1e-4 && Math.abs(at[2] - 1375) < 30, String(at));
    await eventually(() => page.url(), (url) => url.includes("&earth&") && url.includes("at-latlon=47.2"));
    assert.equal((await download(() => page.click("#rom")))[0xb2], 0x96, "the fixed byte of a cartridge's header");
    assert.deepEqual(requests.filter((request) => ![server, tiles].some(({ url }) => request.startsWith(`GET ${url}/`))), []);
  });

  test("endless land keeps coming", async (t) => {
    const { until, picture } = await visit(t, { ...AT_REST, isIsolated, path: "/?endless&at=90000,-40000,3000&look=30,-10,0&no-hud" });
    await until(({ isLoading, frames }) => !isLoading && frames > 1);
    assertSame(await picture(), render(t, "--endless", "--at=90000,-40000,3000", "--look=30,-10,0"));
  });
});

test("the ROM is the command's for the same world", async (t) => {
  const { page, outcome, drop, download } = await visit(t, AT_REST);
  assert.equal(await outcome(() => drop(data("elevation/baltoro_k2.tif"))), "open");
  await page.click("#menu");
  const [rom, cwd] = [await download(() => page.click("#rom")), folder(t)];
  assert.equal(skyridge(cwd, "pack", data("elevation/baltoro_k2.tif"), "-o", "native.gba").status, 0);
  const native = readFileSync(join(cwd, "native.gba"));
  assert.equal(rom.length, native.length);
  // Sines and powers may round otherwise.
  assert.ok(rom.filter((byte, at) => byte !== native[at]).length < rom.length / 100);
  writeFileSync(join(cwd, "page.gba"), rom);
  assert.equal(skyridge(cwd, "pack", "page.gba", "-o", "again.gba").status, 0);
});

test("the packed module runs the example, and its declarations check a user's code", async (t) => {
  const cwd = folder(t);
  const run = (program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" }).trim();
  writeFileSync(join(cwd, "package.json"), `{ "type": "module" }`);
  run("npm", "install", "--offline", "--silent", `./${run("npm", "pack", "--silent", join(SITE, "lib"))}`);
  writeFileSync(join(cwd, "user.ts"), `import { Skyridge } from "skyridge";
    const flight = new Skyridge(document.body);
    flight.addEventListener("message", ({ detail }) => detail.text.length);
    // @ts-expect-error
    flight.set({ style: "cubist" });`);
  run(join(ROOT, "web/node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "user.ts");

  assert.equal(readFileSync(join(SITE, "embed.html"), "utf8").trim().split("\n").length, 10);
  const { page } = await visit(t, { path: "/embed.html", folders: { "/lib/": join(cwd, "node_modules/skyridge") }, viewport: { width: 900, height: 600 } });
  const { data: pixels } = PNG.sync.read(await page.locator("canvas").screenshot());
  assert.ok(new Set(new Uint32Array(Uint8Array.from(pixels).buffer)).size > 5000);
});
