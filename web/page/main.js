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
flight.addEventListener("file", ({ detail: file }) => {
  // A path grows by a row at a time, and is saved when it is whole.
  if (file.type === "text/csv") note("The view is added to the path.", ["Save the path", () => save(file, file.name)]);
  else save(file, file.name);
});

/** The last files, which may need flags to open.
 * @type {File[] | Map<string, Blob> | undefined} */
let lastFiles;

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
  } catch (error) {
    if (error instanceof Error && error.name === "AbortError") return;
    // There is something to fly over while the message is read.
    await flight.open(only(settings, (name) => name === "earth-url")).catch(() => {});
    throw error;
  }
}

void attempt(start());
setUpPanel(flight);
setUpFiles();
void followCamera(flight);
flight.element.focus();
