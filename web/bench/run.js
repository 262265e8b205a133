// The site against the native build and the textbook algorithm. `docs/performance.md` gives the method.
// Arguments choose among `tour`, `classic` and `start`.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { ROOT, SITE, data, launch, serve } from "../tests/browser.js";
import { firstFrame } from "./first-frame.js";

const [ROUNDS, POSES_A_TURN, TOUR_POSES, FPS, STARTS] = [4, 8, 96, 30, 7];
const folders = { "/": SITE, "/bench/": join(ROOT, "web/bench"), "/data/": data() };
// The site has these only within its module.
for (const name of ["downloads", "settings", "workers"]) folders[`/lib/${name}.js`] = join(ROOT, `web/page/lib/${name}.js`);

/** The path of the program that cargo builds. */
function built(...target) {
  const options = { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 26 };
  const lines = execFileSync("cargo", ["build", "--release", "--quiet", "--message-format=json", ...target], options).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).find((message) => message.executable && message.target.name === target[1]).executable;
}

/** Entrants take short turns, each after an untimed pose. The result is the mean of each pose's best round. */
async function race(turns, entrants) {
  const best = entrants.map(() => turns.map((turn) => turn.slice(1).map(() => Infinity)));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [number, turn] of turns.entries()) {
      for (const [entrant, draw] of entrants.entries()) {
        const times = (await draw(turn)).slice(1);
        best[entrant][number] = times.map((time, pose) => Math.min(time, best[entrant][number][pose]));
      }
    }
  }
  return best.map((times) => times.flat()).map((times) => times.reduce((sum, time) => sum + time) / times.length);
}

const inTurn = (draw) => async (poses) => {
  const times = [];
  for (const pose of poses) times.push(await draw(pose));
  return times;
};

async function inBrowser(work) {
  const [browser, server] = [await launch(), await serve(folders, { isIsolated: true })];
  const page = await browser.newPage();
  await page.goto(`${server.url}/bench/index.html`);
  await work(async (name, threads) => {
    const draw = await page.evaluateHandle(async ([name, threads]) => (await import("./entrants.js"))[name](threads), [name, threads]);
    return (poses) => draw.evaluate(async (draw, poses) => {
      const times = [];
      for (const pose of poses) times.push(await draw(pose));
      return times;
    }, poses);
  });
  await browser.close();
  server.close();
}

const report = (name, [ours, theirs], unit, ratio) =>
  console.log(`${name}: ${ours.toFixed(1)} ${unit} against ${theirs.toFixed(1)}, ratio ${ratio(ours, theirs).toFixed(2)}`);

async function tour() {
  const program = built("--bench", "tour");
  for (const threads of [1, 2]) {
    const native = spawn(program, ["avx2", threads], { stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface(native.stdout)[Symbol.asyncIterator]();
    const answer = async () => Number((await lines.next()).value);
    const lap = await answer();
    const turns = Array.from({ length: TOUR_POSES / POSES_A_TURN }, (_, turn) =>
      Array.from({ length: POSES_A_TURN + 1 }, (_, pose) => (lap * turn * POSES_A_TURN) / TOUR_POSES + pose / FPS));
    await inBrowser(async (entrant) => {
      const times = await race(turns, [await entrant("tour", threads), inTurn((time) => native.stdin.write(`${time}\n`) && answer())]);
      report(`the tour on ${threads} thread(s), against native AVX2`, times, "ms", (ours, theirs) => ours / theirs);
    });
    native.stdin.end();
  }
}

async function classic() {
  const poses = readFileSync(data("bench/poses.csv"), "utf8").trim().split("\n").slice(1).map((row) => row.split(",").map(Number));
  const turns = Array.from({ length: poses.length / POSES_A_TURN }, (_, turn) =>
    Array.from({ length: POSES_A_TURN + 1 }, (_, pose) => poses.at(turn * POSES_A_TURN + pose - 1)));
  await inBrowser(async (entrant) => {
    const times = await race(turns, [await entrant("classic"), await entrant("textbook")]);
    report("classic --plain, times as fast as the textbook", times, "ms", (ours, theirs) => theirs / ours);
  });
}

async function start() {
  const program = built("--bin", "skyridge");
  const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
  for (const threads of [1, 2]) {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < STARTS; round++) {
      ours.push(await firstFrame(threads > 1));
      const flags = ["--measure", "1", "--size", "1280x720", "--presenter", "softbuffer", "--threads", threads];
      const { stdout, stderr } = spawnSync("xvfb-run", ["-a", "-s", "-screen 0 1920x1080x24", program, "fly", ...flags], { encoding: "utf8" });
      theirs.push(1000 * Number(/first frame\D*([\d.]+)/i.exec(stdout)?.[1] ?? console.error(stdout, stderr)));
    }
    const times = [median(ours.map(({ time }) => time)), median(theirs)];
    report(`the first frame on ${threads} thread(s), against the window`, times, "ms", (ours, theirs) => ours / theirs);
    if (threads === 1) console.log(`download before it, gzipped: ${(ours[0].bytes / 1e6).toFixed(2)} MB`);
  }
}

const all = { tour, classic, start };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(all)) await all[name]();
