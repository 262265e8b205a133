// Settings are the command's flags without their dashes, as in the page's address.

/** @import { Settings, View } from "./skyridge.js" */

/** What a new view replaces. */
export const VIEW = ["at", "at-latlon", "above-ground", "toward", "toward-latlon", "look"];
/** Each goes when another of its group comes. */
const RIVALS = [["sun", "date"], ["water", "no-water"], ["hud", "no-hud"], ["at", "at-latlon"], ["look", "toward", "toward-latlon"]];
/** These are not the world's, and stay when it changes. */
export const LASTING = ["threads", "earth-url", "style", "no-hud"];

/** @param {string[]} pairs Each `name=value`. */
export const fromPairs = (pairs) => new URLSearchParams(pairs.map((pair) => pair.split(/=(.*)/s, 2)));

/** Such as `--raw-size 512x256 --signed`.
 * @param {string} flags */
export function fromFlags(flags) {
  const each = flags.split(/(?:^|\s+)--/).filter((flag) => flag.trim());
  return new URLSearchParams(each.map((flag) => [...flag.trim().split(/[=\s]\s*(.*)/s, 2), ""].slice(0, 2)));
}

/** `false` and `undefined` take a setting away.
 * @param {URLSearchParams} old @param {Settings} changes */
export function changed(old, changes) {
  const isObject = typeof changes === "object" && !(changes instanceof URLSearchParams);
  const entries = isObject ? Object.entries(changes) : [...new URLSearchParams(changes)];
  const settings = new URLSearchParams(old);
  for (const [name] of entries) {
    for (const other of RIVALS.find((group) => group.includes(name)) ?? [name]) settings.delete(other);
  }
  for (const [name, value] of entries) {
    if (value !== false && value !== undefined) settings.append(name, value === true ? "" : String(value));
  }
  return settings;
}

/** @param {URLSearchParams} settings @param {(name: string, value: string) => boolean} keeps */
export const only = (settings, keeps) => new URLSearchParams([...settings].filter(([name, value]) => keeps(name, value)));

/** @param {string[]} pairs As the module tells a view. @param {number} frames @returns {View} */
export function parseView(pairs, frames) {
  const view = fromPairs(pairs);
  const flags = fromFlags(view.get("flags") ?? "");
  /** @param {string} name */
  const numbers = (name) => (flags.get(name) ?? "").split(",").map(Number);
  const isGeographic = flags.has("at-latlon");
  const shot = (view.get("shot") ?? "").split(",").map(Number);
  return {
    at: numbers(isGeographic ? "at-latlon" : "at"),
    isGeographic,
    look: numbers("look"),
    fov: numbers("fov")[0],
    sun: numbers("sun"),
    style: view.has("classic") ? "classic" : "smooth",
    showsInstruments: view.has("instruments"),
    isTouring: shot[0] === 1,
    isPaused: view.has("paused"),
    isLoading: view.has("loading"),
    frames,
  };
}

/** The corners of some 20 km of land round the camera, as `region` takes them.
 * @param {View} view */
export function regionAround({ at: [x, y], isGeographic }) {
  if (!isGeographic) return [x - 10_000, y - 10_000, x + 10_000, y + 10_000];
  const latitude = Math.max(-84, Math.min(84, x));
  const [north, east] = [0.09, 0.09 / Math.cos((latitude * Math.PI) / 180)];
  const longitude = Math.max(east - 180, Math.min(180 - east, y));
  return [latitude - north, longitude - east, latitude + north, longitude + east];
}

/** The settings with what the person has changed since the `first` view, apart from the camera.
 * @param {URLSearchParams} settings @param {View} view @param {View} first */
export function withLook(settings, view, first) {
  return changed(settings, {
    ...(String(view.sun) !== String(first.sun) && { sun: view.sun }),
    ...(!settings.has("plain") && { "no-hud": !view.showsInstruments }),
    style: view.style === "classic" && "classic",
  });
}

/** The same with the camera.
 * @param {URLSearchParams} settings @param {View} view @param {View} first */
export function withView(settings, view, first) {
  const rest = only(withLook(settings, view, first), (name) => !VIEW.includes(name));
  return changed(rest, {
    [view.isGeographic ? "at-latlon" : "at"]: view.at,
    look: view.look,
    ...(view.fov !== first.fov && { fov: view.fov }),
  });
}

/** @param {string} name @param {string} value */
export const namesFile = (name, value) =>
  ["world", "colormap", "track", "labels", "font"].includes(name) || (name === "landscape" && /\.toml$/i.test(value));
