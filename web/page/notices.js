// Progress, notes and errors. They hold names from files and addresses, so they are only ever set as text.

import { element } from "./elements.js";

/** @import { Events } from "./lib/skyridge.js" */

const MOST_NOTES = 3;

/** @param {string} text @param {[string, () => void]} [action] */
function notice(text, action) {
  const box = Object.assign(document.createElement("div"), { className: "notice" });
  box.append(Object.assign(document.createElement("span"), { textContent: text }));
  if (action) {
    const button = Object.assign(document.createElement("button"), { textContent: action[0] });
    button.onclick = () => {
      action[1]();
      box.remove();
    };
    box.append(button);
  }
  return box;
}

/** It stays for as long as it takes to read.
 * @param {string} text @param {[string, () => void]} [action] */
export function note(text, action) {
  const [notes, box] = [element("notes"), notice(text, action)];
  notes.append(box);
  if (notes.childElementCount > MOST_NOTES) notes.firstElementChild?.remove();
  setTimeout(() => box.remove(), (action ? 30_000 : 3000) + 50 * text.length);
}

/** It stays until it is closed, or another world opens.
 * @param {string} text */
export function showError(text) {
  element("errors").replaceChildren(notice(text, ["Close", () => {}]));
}

export function clearError() {
  element("errors").replaceChildren();
}

/** Shows why the work failed, unless other work took its place.
 * @param {Promise<unknown>} work */
export async function attempt(work) {
  try {
    await work;
  } catch (error) {
    if (!(error instanceof Error)) showError(String(error));
    else if (error.name !== "AbortError") showError(error.message);
  }
}

/** @param {Events["progress"]["detail"]} progress */
export function showProgress(progress) {
  element("progress").hidden = !progress;
  const [text, bar] = [element("progress-text"), element("progress-bar")];
  if (progress && text.textContent !== progress.text) text.textContent = progress.text;
  if (progress?.share === undefined) bar.removeAttribute("value");
  else bar.setAttribute("value", String(progress.share));
}

/** Hands a file to the browser's downloads.
 * @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
