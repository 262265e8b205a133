// The `simd128` level, with relaxed SIMD and without.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "./browser.js";
import { AT_REST, assertSame, render, visit } from "./visit.js";

for (const file of ["checks.relaxed.wasm", "checks.wasm"]) {
  test(`${file} agrees with the scalar operations and the reference pictures`, async (t) => {
    const { page } = await visit(t, { ...AT_REST, folders: { "/checks/": join(ROOT, "target/web-checks"), "/source/": join(ROOT, "web/page") } });
    const lines = await page.evaluate(async (url) => {
      const [module, lines] = [await WebAssembly.compileStreaming(fetch(url)), []];
      const memory = (await import("./source/lib/engine.js")).newMemory(false);
      const print = (at, length) => lines.push(new TextDecoder().decode(new Uint8Array(memory.buffer, at, length)));
      const imports = { env: { memory }, test: { print } };
      for (const { module: from, name } of WebAssembly.Module.imports(module)) (imports[from] ??= {})[name] ??= () => lines.push(name);
      const { exports } = await WebAssembly.instantiate(module, imports);
      return Promise.try(exports.main).then(() => lines, (error) => [...lines, String(error)]);
    }, `/checks/${file}`);
    const pictures = ["classic-level", "classic-banked", "smooth-level", "smooth-banked", "smooth-outside", "smooth-large"];
    assert.deepEqual(lines, ["simd128", "operations", "memory", ...pictures]);
  });
}

test("a browser without relaxed SIMD gets the other module, and the same picture", async (t) => {
  const prepare = () => (WebAssembly.validate = () => false);
  const { server, picture } = await visit(t, { ...AT_REST, prepare, path: "/?at=2485,11964,300&look=70,-5,0&no-hud" });
  assertSame(await picture(), render(t, "--at", "2485,11964,300", "--look", "70,-5,0"));
  assert.deepEqual(server.requests.filter((request) => request.endsWith(".wasm")), ["GET /lib/small.wasm"]);
});
