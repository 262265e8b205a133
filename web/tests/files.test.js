// Files that are dropped, chosen, or named in the address.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, data, serve } from "./browser.js";
import { AT_REST, assertSame, folder, onBothHosts, render, skyridge, visit } from "./visit.js";

const BARE = { ...AT_REST, path: "/?no-hud" };
const [HEIGHTS, COLORS] = ["andorra-height.png", "andorra-color.gif"].map((name) => data(`bench/${name}`));

/** The flags for the page's view. */
const flagsOf = ({ at, isGeographic, look }) => [`--at${isGeographic ? "-latlon" : ""}=${at}`, `--look=${look}`];

/** A world with its art in a folder of its own. */
function worldWithArt(t) {
  const top = join(folder(t), "my world");
  mkdirSync(join(top, "art"), { recursive: true });
  copyFileSync(HEIGHTS, join(top, "höhe.png"));
  copyFileSync(join(ROOT, "assets/world/balloon.bmp"), join(top, "art/balloon.bmp"));
  const lines = ["version = 1", "[terrain]", 'file = "höhe.png"', "cell_size = 4", "[view]", "at = [2000, 2000, 420]", "look = [0, -8, 0]", "[[sprites]]", 'file = "art/balloon.bmp"', "height = 60", "at = [2000, 1850, 380]"];
  writeFileSync(join(top, "world.toml"), `\uFEFF${lines.join("\r\n")}`);
  return top;
}

onBothHosts((isIsolated) => {
  test("a heightmap is dropped with its colour map, and nothing is sent", async (t) => {
    const { server, requests, outcome, drop, flight, picture } = await visit(t, { ...BARE, isIsolated });
    // Their names say nothing, and the colours come first.
    assert.equal(await outcome(() => drop(["a.gif", readFileSync(COLORS)], ["b.png", readFileSync(HEIGHTS)])), "open");
    await flight((flight) => flight.change({ at: [500, 500, 300], look: [30, -15, 0] }));
    assertSame(await picture(), render(t, HEIGHTS, "--colormap", COLORS, "--at=500,500,300", "--look=30,-15,0"));
    assert.deepEqual(requests.filter((request) => !request.startsWith(`GET ${server.url}/`) || /[ab]\.(gif|png)/.test(request)), []);
  });

  test("a bad file gets the command's message as text, and the last world stays", async (t) => {
    const [{ page, outcome, drop, view, until }, cwd] = [await visit(t, { isIsolated }), folder(t)];
    for (const [name, bytes] of [
      ["<img src=x onerror=alert(1)>.png", "not a picture"],
      ["cut.tif", readFileSync(data("elevation/baltoro_k2.tif")).subarray(0, 9000)],
      ["ride.gpx.zip", "PK"],
      ["empty.hgt", ""],
      ["world.toml", "version = 1\n[terain]\n"],
      ["lacking.toml", "version = 1\n[terrain]\nfile = 'missing.png'\n"],
    ]) {
      writeFileSync(join(cwd, name), bytes);
      const { stderr } = skyridge(cwd, "render", name, "-o", "shot.png");
      assert.equal(`error: ${await outcome(() => drop([name, bytes]))}\n`, stderr);
      assert.equal(await page.locator("#errors img").count(), 0);
    }
    const { frames } = await view();
    assert.ok((await until((view) => view.frames > frames)).isTouring);
  });

  test("the address names a world on another host, with its art", async (t) => {
    const top = worldWithArt(t);
    const host = await serve({ "/": join(top, "..") }, { isShared: true });
    t.after(host.close);
    const path = `/?no-hud&world=${encodeURIComponent(`${host.url}/my%20world/world.toml`)}`;
    // The page looks for the files that may lie beside a heightmap.
    const { picture } = await visit(t, { ...AT_REST, isIsolated, path, mayLog: /404/ });
    assertSame(await picture(), render(t, join(top, "world.toml")));
  });
});

test("a folder is chosen, with a world and its art", async (t) => {
  const [{ page, outcome, picture }, top] = [await visit(t, BARE), worldWithArt(t)];
  assert.equal(await outcome(() => page.setInputFiles("#folder", top)), "open");
  assertSame(await picture(), render(t, join(top, "world.toml")));
});

test("elevation data takes a track, and then labels", async (t) => {
  const { page, outcome, picture, flight } = await visit(t, BARE);
  const files = ["elevation/N42E001.hgt", "earth/tracks/andorra_for_map_matching.gpx", "earth/peaks/andorra.geojson"].map(data);
  for (const file of files) assert.equal(await outcome(() => page.setInputFiles("#files", file)), "open");
  const view = { at: [42.5, 1.52, 4000], isGeographic: true, look: [10, -15, 0] };
  await flight((flight, { at, look }) => flight.change({ "at-latlon": at, look }), view);
  assertSame(await picture(), render(t, files[0], "--track", files[1], "--labels", files[2], ...flagsOf(view)));
});

test("a projected GeoTIFF is where it is on Earth, and flags open what needs them", async (t) => {
  const { page, outcome, drop, view } = await visit(t, BARE);
  assert.equal(await outcome(() => drop(data("earth/raster/olinda_dem_utm25s.tif"))), "open");
  const { at } = await view();
  assert.ok(Math.abs(at[0] + 8) < 0.1 && Math.abs(at[1] + 34.87) < 0.1, String(at));
  assert.match(await outcome(() => drop(["oblong.r16", Buffer.alloc(2 * 31 * 17).map((_, at) => at % 7)])), /--raw-size/);
  await page.click("#menu");
  await page.fill("#flags", "--raw-size 31x17 --cell-size=30");
  assert.equal(await outcome(() => page.press("#flags", "Enter")), "open");
});

test("a file is dropped with those that belong to it", async (t) => {
  const { outcome, drop, flight } = await visit(t, BARE);
  for (const names of [
    ["esri-bil.bil", "esri-bil.hdr", "esri-bil.prj"],
    ["world-file.tif", "world-file.tfw"],
    ["mosaic.vrt", "mosaic-east.tif", "mosaic-west.tif"],
  ]) {
    assert.equal(await outcome(() => drop(...names.toReversed().map((name) => data(`faults/elevation/${name}`)))), "open");
    assert.deepEqual(await flight((flight) => flight.world.settings.getAll("world")), [names[0]]);
  }
});

test("a bad address says why as text over the built-in world, and without a world it fetches nothing", async (t) => {
  const other = await serve({ "/": data("bench") }, { isShared: true });
  t.after(other.close);
  for (const [query, message] of [
    ["at=<b>1,2", /^invalid value '<b>1,2' for '--at/],
    ["world=javascript:alert(1)", /expected an address that starts with http/],
    ["world=missing.tif", /missing.tif: the server answered 404$/],
    [`colormap=${other.url}/andorra-color.gif&sun=1`, /--sun/],
  ]) {
    const { page } = await visit(t, { ...AT_REST, path: `/?${query}`, mayLog: /404/ });
    assert.match(await page.locator("#errors span").textContent(), message);
    await page.waitForTimeout(700);
    assert.ok(!page.url().includes("look="), "the address stays");
  }
  assert.deepEqual(other.requests, []);
});
