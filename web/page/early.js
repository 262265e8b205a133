// Starts on the module while the rest of the page is still on its way.

import { loadModule, needsWholeModule, threadsFor } from "./lib/downloads.js";

const settings = new URLSearchParams(location.search);
// If it fails, it fails again for the page, which then says why.
loadModule(needsWholeModule(settings), threadsFor(settings) > 1).catch(() => {});
