// The menu: its controls act on the flight, and show what the flight does.

import { link } from "./address.js";
import { dialog, element, input, select } from "./elements.js";
import { clock, hourOf, sunAt } from "./hour.js";
import { attempt, note, save, showError } from "./notices.js";

/** @import { Settings, Skyridge, World } from "./lib/skyridge.js" */

/** Milliseconds without the pointer, after which the menu's button fades. */
const IDLE = 4000;
/** Of land without an end, in which the water may be set. */
const ALTITUDES = [-200, 3000];
/** Above the ground, at a place that was typed. */
const HEIGHT = 800;

/** @param {Skyridge} flight */
export function setUpPanel(flight) {
  setUpOpening(flight);
  setUpWorlds(flight);
  setUpLook(flight);
  setUpButtons(flight);
  flight.addEventListener("open", ({ detail }) => showWorld(detail));
  // The keys change what the panel shows, too.
  setInterval(() => element("panel").hidden || showView(flight), 500);
}

/** @param {Skyridge} flight */
function setUpOpening(flight) {
  const [menu, panel] = [element("menu"), element("panel")];
  /** @param {boolean} isOpen @param {HTMLElement} focus */
  const show = (isOpen, focus) => {
    panel.hidden = !isOpen;
    menu.ariaExpanded = String(isOpen);
    focus.focus();
  };
  menu.onclick = () => {
    void showView(flight);
    show(true, element("world"));
  };
  element("close").onclick = () => show(false, flight.element);
  panel.onkeydown = (event) => void (event.key === "Escape" && show(false, flight.element));
  flight.element.addEventListener("pointerdown", () => show(false, flight.element));

  let timer = 0;
  const stir = () => {
    if (document.pointerLockElement) return;
    document.body.classList.remove("idle");
    clearTimeout(timer);
    timer = setTimeout(() => document.body.classList.add("idle"), IDLE);
  };
  addEventListener("pointermove", stir);
  flight.addEventListener("open", stir);
}

/** @param {string} id @param {() => void} act */
export function onSubmit(id, act) {
  element(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

/** Such as `46.02, 7.75`, `46.02 7.75` or `49.3° S 73° W`.
 * @param {string} text */
function parseLatLon(text) {
  const match = /^\s*([-+]?\d+(?:\.\d*)?)°?\s*([NS]?)[\s,;]+([-+]?\d+(?:\.\d*)?)°?\s*([EW]?)\s*$/i.exec(text.replaceAll("−", "-"));
  return match && [1, 3].map((part) => Number(match[part]) * (/[SW]/i.test(match[part + 1]) ? -1 : 1));
}

/** @param {Skyridge} flight */
function setUpWorlds(flight) {
  const [world, place, seed] = [select("world"), select("place"), input("seed")];
  /** @param {Settings} settings */
  const open = (settings) => void attempt(flight.open(settings));
  const generate = () => open({ endless: world.value === "endless", seed: seed.value });
  world.onchange = () => {
    showForms();
    if (world.value === "built-in") open({});
    else if (world.value !== "earth") generate();
  };
  onSubmit("seed-form", generate);
  place.onchange = () => {
    const [at, toward] = place.value.split(" ");
    if (at) open({ earth: true, "at-latlon": at, "toward-latlon": toward });
  };
  onSubmit("earth-form", () => {
    const at = parseLatLon(input("lat-lon").value);
    if (!at) return showError("expected a latitude and a longitude in degrees, such as 46.02, 7.75");
    place.value = "";
    open({ earth: true, "at-latlon": [...at, HEIGHT], "above-ground": true });
  });
}

function showForms() {
  const { value } = select("world");
  element("seed-form").hidden = value !== "seed" && value !== "endless";
  element("earth-form").hidden = value !== "earth";
}

/** @param {Skyridge} flight */
function setUpLook(flight) {
  const [landscape, style] = [select("landscape"), select("style")];
  const [hour, water, instruments] = [input("hour"), input("water"), input("instruments")];
  /** @param {Settings} settings */
  const change = (settings) => void attempt(flight.change(settings));
  landscape.onchange = () => change({ landscape: landscape.value || false });
  hour.oninput = () => {
    flight.set({ sun: sunAt(hour.valueAsNumber, flight.world?.latitude) });
    label("hour", clock(hour.valueAsNumber));
  };
  water.oninput = labelWater;
  water.onchange = () => change(water.value === water.min ? { "no-water": true } : { water: water.value });
  style.onchange = () => flight.set({ style: style.value === "classic" ? "classic" : "smooth" });
  instruments.onchange = () => flight.set({ showsInstruments: instruments.checked });
}

/** @param {string} slider @param {string} text */
function label(slider, text) {
  input(slider).ariaValueText = element(`${slider}-text`).textContent = text;
}

function labelWater() {
  const { value, min } = input("water");
  label("water", value === min ? "None" : value);
}

/** @param {Skyridge} flight */
function setUpButtons(flight) {
  /** @param {string} id @param {() => unknown} act */
  const onClick = (id, act) => (element(id).onclick = () => attempt((async () => act())()));
  onClick("tour", () => flight.tour());
  onClick("pause", async () => {
    flight.set({ isPaused: !(await flight.view()).isPaused });
    await showView(flight);
  });
  onClick("picture", async () => save(await flight.picture(), "skyridge-shot.png"));
  onClick("rom", async () => {
    save(await flight.rom(), "skyridge.gba");
    note("Open skyridge.gba in an emulator, or put it on a flash cartridge.");
  });
  onClick("link", async () => {
    if (flight.world?.hasFiles) return note("No link can lead here: your files are only on this device.");
    const address = link(flight);
    try {
      // Safari takes it only in the click itself, before the address is known.
      const text = address.then((address) => new Blob([address], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      note("The link to this view is copied.");
    } catch {
      // Only a secure page has a clipboard, and a browser may refuse it.
      note(`The link to this view: ${await address}`, ["Close", () => {}]);
    }
  });
  onClick("full-screen", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()));
  // An iPhone has no full screen for pages.
  element("full-screen").hidden = !document.fullscreenEnabled;
  onClick("help", () => dialog("help-page").showModal());
}

/** @param {World} world */
function showWorld({ settings, landscapes, altitudes = ALTITUDES, water }) {
  const kind = ["world", "earth", "endless", "seed"].find((name) => settings.has(name)) ?? "built-in";
  // On the way down the list to the Earth, the arrow keys open the generated worlds.
  const isChoosingPlace = select("world").value === "earth" && kind !== "world";
  if (!isChoosingPlace) select("world").value = kind === "world" ? "files" : kind;
  input("seed").value = settings.get("seed") ?? (kind === "endless" ? "1" : input("seed").value);
  showForms();

  const landscape = select("landscape");
  if (landscape.length === 1) landscape.append(...landscapes.map((name) => new Option(name[0].toUpperCase() + name.slice(1), name)));
  landscape.value = settings.get("landscape")?.toLowerCase() ?? "";

  // The slider's lowest step is for no water.
  const step = 10 ** Math.round(Math.log10(Math.max(altitudes[1] - altitudes[0], 0.1) / 200));
  const [min, max] = [Math.min(altitudes[0], water ?? Infinity) - step, altitudes[1]].map((end) => Number((Math.floor(end / step) * step).toPrecision(9)));
  Object.assign(input("water"), { min, max, step, value: water ?? min });
  labelWater();
}

/** @param {Skyridge} flight */
async function showView(flight) {
  const view = await flight.view().catch(() => undefined);
  if (!view) return;
  // The answer may be older than what the person has just set.
  const [hour, style, instruments] = [input("hour"), select("style"), input("instruments")];
  if (document.activeElement !== hour) {
    hour.valueAsNumber = hourOf(view.sun, flight.world?.latitude);
    label("hour", clock(hour.valueAsNumber));
  }
  if (document.activeElement !== style) style.value = view.style;
  if (document.activeElement !== instruments) instruments.checked = view.showsInstruments;
  element("pause").textContent = view.isPaused ? "Play" : "Pause";
}
