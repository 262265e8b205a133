// The element that shows a world: how many pixels it has, and whether anyone can see it.

/** Beyond this many, copying a frame to the screen would take much of its time. The browser scales it up. */
const MOST_PIXELS = 2560 * 1440;
/** Pixels to a CSS pixel. More would cost a phone time, and not be seen. */
const FINEST = 2;

export class Screen {
  element = document.createElement("div");
  #isInView = true;

  /** @param {HTMLElement} parent @param {() => void} onChange @param {AbortSignal} signal */
  constructor(parent, onChange, signal) {
    const { element } = this;
    element.style.cssText = "position:relative;width:100%;height:100%;overflow:hidden;touch-action:none;user-select:none;-webkit-user-select:none";
    Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: "A flight over terrain. The arrow keys fly, and H lists all keys." });
    parent.append(element);

    const sizes = new ResizeObserver(onChange);
    const sight = new IntersectionObserver((changes) => {
      this.#isInView = changes[changes.length - 1].isIntersecting;
      onChange();
    });
    for (const observer of [sizes, sight]) {
      observer.observe(element);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    // A window that moves to another monitor keeps its size in CSS pixels.
    const watchRatio = () => {
      const again = () => {
        onChange();
        watchRatio();
      };
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", again, { once: true, signal });
    };
    watchRatio();
    document.addEventListener("visibilitychange", onChange, { signal });
    signal.addEventListener("abort", () => element.remove());
  }

  /** It has the focus, or is the whole page. */
  get isInUse() {
    return document.activeElement === this.element || this.element.offsetHeight >= innerHeight;
  }

  /** In the device's pixels. */
  get fullSize() {
    const { width, height } = this.element.getBoundingClientRect();
    return [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  }

  /** What a worker needs to know. A frame's pixel is a whole number of the device's, so that it stays sharp. */
  get state() {
    const [across, down] = this.fullSize;
    const scale = Math.ceil(Math.max(Math.sqrt((across * down) / MOST_PIXELS), devicePixelRatio / FINEST));
    const [width, height] = [across, down].map((side) => Math.ceil(side / scale));
    return { width, height, isVisible: this.#isInView && !document.hidden };
  }

  /** @param {HTMLCanvasElement} canvas */
  show(canvas) {
    canvas.style.cssText = "position:absolute;inset:0;width:100%;height:100%";
    this.element.querySelector("canvas")?.remove();
    this.element.prepend(canvas);
  }
}
