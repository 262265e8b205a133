// Keys, mouse and wheel, which work as in the desktop's window.

/** @import { Words } from "./messages.js" */
/** @import { Screen } from "./screen.js" */
/** @typedef {(...words: Words) => void} Send */

/** Keys that stay the browser's. */
const BROWSER_KEYS = /^(Tab|F[3-9]|F1\d|Control|Alt|Meta|Context|Browser|Audio|Media|Print)/;
/** For each of a wheel event's units: pixels, lines and pages. */
const WHEEL_PIXELS = [1, 50 / 3, 50];
/** A notch of a mouse's wheel is one step, however far the browser would scroll for it. */
const NOTCH = 50;

/**
 * @param {Screen} screen
 * @param {Send} send
 * @param {Record<string, () => void>} pageKeys What the page does itself, by the key's code.
 * @param {AbortSignal} signal
 */
export function listenToDesk(screen, send, pageKeys, signal) {
  const { element } = screen;
  const hasMouse = () => document.pointerLockElement === element;
  /** @type {<K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) => void} */
  const on = (type, listener) => element.addEventListener(type, listener, { signal, passive: false });

  on("keydown", (event) => {
    // A Mac sends no release for a key that was down with Command.
    if (event.metaKey) send("blur");
    if (event.ctrlKey || event.metaKey || event.altKey || BROWSER_KEYS.test(event.code)) return;
    event.preventDefault();
    if (event.repeat) return;
    send("press", event.code);
    pageKeys[event.code]?.();
  });
  on("keyup", (event) => send("release", event.code));
  on("blur", () => send("blur"));

  on("pointerdown", (event) => {
    if (event.pointerType !== "mouse" || event.button !== 0) return;
    const { left, top, width, height } = element.getBoundingClientRect();
    const point = hasMouse() ? [width / 2, height / 2] : [event.clientX - left, event.clientY - top];
    send("click", ...point, width, height);
    // Where it is refused, as just after Esc, dragging still looks round.
    if (!hasMouse()) Promise.resolve(element.requestPointerLock?.()).catch(() => {});
  });
  on("pointermove", (event) => {
    if (event.pointerType === "mouse" && (hasMouse() || event.buttons === 1)) {
      send("mouse", event.movementX, event.movementY);
    }
  });
  on("wheel", (event) => {
    // An embedding page scrolls past a view that is not in use.
    if (event.ctrlKey || !screen.isInUse) return;
    event.preventDefault();
    send("wheel", Math.max(-NOTCH, Math.min(NOTCH, event.deltaY * WHEEL_PIXELS[event.deltaMode])));
  });
}
