// The page: a flight that fills the window, with a menu, files and an address.

import { followCamera, settingsInAddress } from "./address.js";
import { listenToDrops } from "./drop.js";
import { element, input } from "./elements.js";
import { fromFlags, only } from "./lib/settings.js";
import { Skyridge } from "./lib/skyridge.js";
import { attempt, clearError, note, save, showError, showProgress } from "./notices.js";
import { onSubmit, setUpPanel } from "./panel.js";

export const flight = new Skyridge(element("view"));

flight.addEventListener("progress", ({ detail }) => showProgress(detail));
flight.addEventListener("message", ({ detail }) => (detail.kind === "error" ? showError : note)(detail.text));
flight.addEventListener("open", clearError);

/** It grows by a row at a time, and is saved when it is whole.
 * @type {File} */
let path;
flight.addEventListener("file", ({ detail: file }) => {
  if (file.type !== "text/csv") return save(file, file.name);
  path = file;
  note("The view is added to the path.", ["Save the path", () => save(path, path.name)]);
});

/** The last files, which may need flags to open.
 * @type {File[] | Map<string, Blob> | undefined} */
let lastFiles;
flight.addEventListener("open", ({ detail }) => {
  if (detail.hasFiles || !lastFiles) return;
  // Their flags would not suit the next files.
  [lastFiles, input("flags").value] = [undefined, ""];
});

/** @param {File[] | Promise<Map<string, Blob>> | Map<string, Blob>} files */
async function openFiles(files) {
  lastFiles = await files;
  await flight.openFiles(lastFiles, fromFlags(input("flags").value));
}

function setUpFiles() {
  listenToDrops((files) => void attempt(openFiles(files)));
  for (const kind of ["files", "folder"]) {
    const chooser = input(kind);
    element(`choose-${kind}`).onclick = () => chooser.click();
    chooser.onchange = () => {
      const files = [...(chooser.files ?? [])];
      // So that the same file can be chosen again.
      chooser.value = "";
      if (files.length > 0) void attempt(openFiles(files));
    };
  }
  onSubmit("flags-form", () => void attempt(lastFiles ? openFiles(lastFiles) : flight.change(fromFlags(input("flags").value))));
}

async function start() {
  const [settings, wasTouring] = [settingsInAddress(), history.state?.isTouring];
  try {
    await flight.open(settings);
    // Reloading the page on its tour would else leave the camera standing.
    if (wasTouring && !(await flight.view()).isPaused) flight.tour();
    void followCamera(flight);
  } catch (error) {
    if (error instanceof Error && error.name === "AbortError") return void followCamera(flight);
    // There is something to fly over while the message is read.
    await flight.open(only(settings, (name) => name === "earth-url")).catch(() => {});
    // The address stays, to be corrected or tried again, until the person opens something else.
    flight.addEventListener("open", () => void followCamera(flight), { once: true });
    throw error;
  }
}

void attempt(start());
setUpPanel(flight);
setUpFiles();
flight.element.focus();
// The view has the focus from the start, and shows that only to someone who moves it with the keyboard.
addEventListener("keydown", ({ key }) => key === "Tab" && document.body.classList.add("tabbing"));
addEventListener("pointerdown", () => document.body.classList.remove("tabbing"));
