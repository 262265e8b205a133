// Touch and gamepads.

/** @import { Send } from "./input.js" */
/** Forward, right, climb, turn, pitch and boost.
 * @typedef {number[]} Axes */

/** Of the stick on the screen, in CSS pixels. */
const RADIUS = 52;
/** For a drag across the screen's shorter side. */
const DRAG_DEGREES = 70;
/** How much one step of zoom magnifies. */
const ZOOM_STEP = 1.2;
const DEAD_ZONE = 0.15;
/** The keys that a standard gamepad's buttons stand for, by their numbers. */
const BUTTON_KEYS = { 0: "KeyT", 1: "KeyV", 2: "KeyI", 3: "KeyM", 8: "KeyH", 9: "KeyP", 12: "Equal", 13: "Minus", 14: "BracketLeft", 15: "BracketRight" };

/** @param {number} radius @param {string} style */
function disc(radius, style) {
  const element = document.createElement("div");
  element.style.cssText = `position:absolute;box-sizing:border-box;border-radius:50%;width:${2 * radius}px;height:${2 * radius}px;${style}`;
  return element;
}

/** A stick flies; elsewhere, one finger looks round and two zoom.
 * @param {HTMLElement} element @param {Send} send @param {AbortSignal} signal */
export function listenToTouch(element, send, signal) {
  const stick = disc(RADIUS, "left:max(24px,env(safe-area-inset-left));bottom:22%;border:2px solid #fff9;background:#0003");
  const knob = disc(RADIUS / 2, `left:${RADIUS / 2 - 2}px;top:${RADIUS / 2 - 2}px;background:#fffb;pointer-events:none`);
  stick.append(knob);
  stick.dataset.stick = "";
  stick.hidden = !matchMedia("(pointer: coarse)").matches;
  element.append(stick);

  /** @type {Map<number, [number, number]>} */
  const fingers = new Map();
  let thumb = NaN;
  const spread = () => {
    const [[x, y], [otherX, otherY]] = fingers.values();
    return Math.max(1, Math.hypot(x - otherX, y - otherY));
  };
  /** Pushed past its rim, the stick boosts.
   * @param {number} x @param {number} y */
  const push = (x, y) => {
    const length = Math.hypot(x, y);
    const [right, down] = [x, y].map((axis) => axis / Math.max(length, RADIUS));
    knob.style.translate = `${right * RADIUS}px ${down * RADIUS}px`;
    send("sticks", -down, 0, 0, right, 0, Number(length > 1.8 * RADIUS));
  };
  /** @param {PointerEvent} event */
  const move = ({ pointerId, clientX: x, clientY: y }) => {
    const last = fingers.get(pointerId);
    if (pointerId === thumb) {
      const { left, top } = stick.getBoundingClientRect();
      push(x - left - RADIUS, y - top - RADIUS);
    } else if (last && fingers.size === 1) {
      // The land follows the finger.
      const degrees = DRAG_DEGREES / Math.min(element.clientWidth, element.clientHeight);
      fingers.set(pointerId, [x, y]);
      send("drag", (last[0] - x) * degrees, (y - last[1]) * degrees);
    } else if (last) {
      const before = spread();
      fingers.set(pointerId, [x, y]);
      send("zoom", Math.log(spread() / before) / Math.log(ZOOM_STEP));
    }
  };
  /** @param {PointerEvent} event */
  const press = (event) => {
    if (event.pointerType === "mouse") return;
    stick.hidden = false;
    if (event.target === stick) {
      thumb = event.pointerId;
      move(event);
    } else {
      fingers.set(event.pointerId, [event.clientX, event.clientY]);
    }
  };
  /** @param {PointerEvent} event */
  const lift = ({ pointerId }) => {
    fingers.delete(pointerId);
    if (pointerId !== thumb) return;
    thumb = NaN;
    push(0, 0);
  };
  element.addEventListener("pointerdown", press, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", lift, { signal });
  element.addEventListener("pointercancel", lift, { signal });
}

/** A gamepad has no events for its sticks, so it is read each frame for as long as there is one.
 * @param {Send} send @param {() => boolean} isInUse @param {AbortSignal} signal */
export function listenToGamepads(send, isInUse, signal) {
  let [lastAxes, isPolling] = ["", false];
  /** @type {Set<string>} */
  const down = new Set();
  const poll = () => {
    const pads = navigator.getGamepads().filter((pad) => pad !== null);
    /** @param {(pad: Gamepad) => number | undefined} read */
    const sum = (read) => (isInUse() ? pads.reduce((sum, pad) => sum + (read(pad) ?? 0), 0) : 0);
    /** @param {number} number */
    const axis = (number) => {
      const value = sum((pad) => pad.axes[number]);
      return (Math.sign(value) * Math.max(0, Math.abs(value) - DEAD_ZONE)) / (1 - DEAD_ZONE);
    };
    /** @param {number} number */
    const button = (number) => sum((pad) => pad.buttons[number]?.value);
    /** @type {Axes} */
    const axes = [-axis(1), axis(0), button(7) - button(6), axis(2), -axis(3), button(4) + button(5)];
    if (String(axes) !== lastAxes) send("sticks", ...axes);
    lastAxes = String(axes);
    for (const [number, key] of Object.entries(BUTTON_KEYS)) {
      const isDown = button(Number(number)) > 0.5;
      if (isDown === down.has(key)) continue;
      send(isDown ? "press" : "release", key);
      if (!down.delete(key)) down.add(key);
    }
    isPolling = pads.length > 0 && !signal.aborted;
    if (isPolling) requestAnimationFrame(poll);
  };
  addEventListener("gamepadconnected", () => isPolling || poll(), { signal });
  try {
    poll();
  } catch {
    // A page may be forbidden gamepads.
  }
}
