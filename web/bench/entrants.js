// What is timed in the browser. Each entrant draws a pose, and gives the milliseconds that it took.

import { loadModule, shelve } from "/lib/downloads.js";
import { Workers } from "/lib/workers.js";

import { loadMap, render } from "./textbook.js";

const [WIDTH, HEIGHT] = [1920, 1080];
const MAP = ["/data/bench/andorra-height.png", "/data/bench/andorra-color.gif"];
const [FOV, FAR] = [90, 2000];

/** Like the others, it is timed where it runs: from the call until there is an `ImageData`. */
async function skyridge(threads, settings, shotOf) {
  const [workers, shelf] = [new Workers(threads, () => {}), { blobs: new Map(), origins: new Map() }];
  const words = await shelve(new URLSearchParams(settings), shelf, () => {}, new AbortController().signal);
  workers.giveCanvas({ width: WIDTH, height: HEIGHT });
  await workers.load(await loadModule(words.length > 0, workers.hasThreads), shelf);
  await workers.call("open", ...words);
  workers.send({ kind: "show", width: WIDTH, height: HEIGHT, isVisible: false });
  await workers.ask({ kind: "draw" });
  return async (pose) => {
    await workers.call("resume", ...shotOf(pose));
    return (await workers.call("picture", WIDTH, HEIGHT, 1)).milliseconds;
  };
}

export const tour = (threads) => skyridge(threads, {}, (time) => [1, time, 0, 0, 0, 0, 0, 0, FOV]);

export function classic() {
  const settings = { world: MAP[0], colormap: MAP[1], "cell-size": 1, edges: "wrap", style: "classic", plain: "", far: FAR };
  return skyridge(1, settings, ([, x, y, altitude, heading]) => [0, 0, x, y, altitude, heading, 0, 0, FOV]);
}

export async function textbook() {
  const [map, frame] = [await loadMap(...MAP), new Int32Array(WIDTH * HEIGHT)];
  return ([, x, y, altitude, heading]) => {
    const start = performance.now();
    render(map, { x, y, altitude, heading, fov: FOV, far: FAR }, frame, WIDTH, HEIGHT);
    return performance.now() - start;
  };
}
