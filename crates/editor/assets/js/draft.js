// Keeps unsaved work in the browser, so that it survives a reload or a restart of the server.

import { toast } from "./dialogs.js";
import { isUnsaved, on, state } from "./store.js";

/** @import { Model, ModelFile } from "./types.js" */
/** @typedef {{version: 1, file: ModelFile | null, model: Model | null}} Draft `model` is null once saved. */

/** @returns {string} */
const key = () => JSON.stringify(["gridloom", state.session.folder, state.session.file]);

/**
 * This tab's own draft, or else the unsaved work of the last tab.
 * @returns {Draft | null}
 */
export function storedDraft() {
  try {
    const draft = JSON.parse(sessionStorage.getItem(key()) ?? localStorage.getItem(key()) ?? "null");
    return draft?.version === 1 ? draft : null;
  } catch {
    return null;
  }
}

/** @returns {void} */
export function keepDrafts() {
  let failed = false;
  /** @type {string | null} */
  let ours = null;
  on(["model", "typing", "file"], () => {
    const text = JSON.stringify({ version: 1, file: state.file, model: isUnsaved() ? state.model : null });
    try {
      sessionStorage.setItem(key(), text);
      if (isUnsaved()) localStorage.setItem(key(), text);
      // Another tab's unsaved work is not this tab's to discard.
      else if (localStorage.getItem(key()) === ours) localStorage.removeItem(key());
      ours = text;
      failed = false;
    } catch {
      if (!failed) toast("The browser cannot keep a copy of this model. Save it before you reload.");
      failed = true;
    }
  });
  addEventListener("beforeunload", (event) => {
    if (failed && isUnsaved()) event.preventDefault();
  });
}
