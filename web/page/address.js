// The page's address, which names a world and follows the camera.

import { LASTING, only, namesFile } from "./lib/settings.js";

/** @import { Skyridge } from "./lib/skyridge.js" */

/** Safari refuses more than 100 changes in 30 seconds. */
const INTERVAL = 500;

/** Unless it names a world, an address makes the page fetch nothing. */
export function settingsInAddress() {
  const settings = new URLSearchParams(location.search);
  const namesWorld = Boolean(settings.get("world")) || settings.has("earth");
  return only(settings, (name, value) => namesWorld || !namesFile(name, value));
}

/** The address of the present view. Of a world from the person's files, it can tell nothing.
 * @param {Skyridge} flight */
export async function link(flight) {
  const { hasFiles } = flight.world ?? {};
  const settings = only(await flight.settings(), (name) => !hasFiles || LASTING.includes(name));
  /** These need no escape in a query, and are easier to read without.
   * @param {string} text */
  const escaped = (text) => encodeURIComponent(text).replace(/%(2C|2F|3A)/g, decodeURIComponent);
  const pairs = [...settings].map(([name, value]) => escaped(name) + (value && `=${escaped(value)}`));
  return Object.assign(new URL(location.href), { search: pairs.join("&") }).href;
}

/** @param {Skyridge} flight */
export async function followCamera(flight) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    if (document.hidden) continue;
    try {
      const [address, { isTouring }] = await Promise.all([link(flight), flight.view()]);
      if (address !== location.href) history.replaceState({ isTouring }, "", address);
    } catch {
      // No world is open, or it has just given way to another.
    }
  }
}
