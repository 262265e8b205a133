// Files and folders that are dropped on the page.

import { element } from "./elements.js";

/** @param {FileSystemEntry} entry @param {Map<string, Blob>} files */
async function gather(entry, files) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    files.set(entry.fullPath.slice(1), await new Promise((resolve, reject) => file.file(resolve, reject)));
    return;
  }
  // A folder is listed a part at a time.
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (part.length === 0) return;
    await Promise.all(part.map((inner) => gather(inner, files)));
  }
}

/** @param {DataTransfer} transfer */
async function filesOf(transfer) {
  /** @type {Map<string, Blob>} */
  const files = new Map();
  // The items are gone after the first wait.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await gather(entry, files);
    else if (file) files.set(file.name, file);
  }
  return files;
}

/** @param {(files: Promise<Map<string, Blob>>) => void} open */
export function listenToDrops(open) {
  const sign = element("drop");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    sign.hidden = false;
  });
  addEventListener("dragleave", (event) => (sign.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    sign.hidden = true;
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    open(filesOf(event.dataTransfer));
  });
}
