// Keeps each tab's unsaved work in the browser, under a key of its own, so that it survives a
// reload, a closed tab and a restart of the server.
//
// A tab holds a Web Lock named after its key. A draft whose lock is free has lost its tab.

import { ask, toast } from "./dialogs.js";
import { button, byId, counted, div, html, paragraph } from "./dom.js";
import { iconsOf } from "./model.js";
import { isUnsaved, on, state } from "./store.js";

/** @import { Model, ModelFile } from "./types.js" */
/**
 * @typedef {object} Draft
 * @property {1} version
 * @property {ModelFile | null} file
 * @property {Model | null} model Null once everything is saved.
 * @property {string | null} [text] What was typed in "Edit as text", and not yet applied.
 * @property {string} [key] Where it is in the storage that all tabs share.
 * @property {number} [time]
 */

const tabId = crypto.randomUUID();

/** @type {(name: unknown) => string} */
const keyFor = (name) => JSON.stringify(["gridloom", state.session.folder, name]);

/**
 * @param {Storage} storage
 * @param {string} key
 * @returns {Draft | null}
 */
function read(storage, key) {
  try {
    const draft = JSON.parse(storage.getItem(key) ?? "null");
    return draft?.version === 1 ? { key, ...draft } : null;
  } catch {
    return null;
  }
}

/** @returns {Draft | null} What this tab held before it was reloaded. */
export const ownDraft = () => read(sessionStorage, keyFor(state.session.file));

/** @returns {Promise<Draft[]>} This folder's drafts whose tabs are gone, the latest first. */
async function abandonedDrafts() {
  const { held = [], pending = [] } = await navigator.locks.query();
  const inUse = new Set([...held, ...pending].map((lock) => lock.name));
  const start = keyFor(0).slice(0, -2);
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(start) && !inUse.has(key))
    .flatMap((key) => read(localStorage, key) ?? [])
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
}

/** @returns {Promise<void>} */
async function showButton() {
  byId("drafts").hidden = (await abandonedDrafts()).length === 0;
}

/**
 * Removes the old copy of a draft that this tab has taken over. It stays if this tab's own copy
 * could not be stored, or if it belongs to a tab that is still open, as after "Duplicate tab".
 * @param {Draft} draft
 * @returns {Promise<void>}
 */
export async function takeOver({ key }) {
  if (!key || localStorage.getItem(keyFor({ tabId })) === null) return;
  // After a reload, the old page may take a moment to let go.
  await navigator.locks.request(key, { signal: AbortSignal.timeout(3000) }, () => localStorage.removeItem(key)).catch(() => {});
  await showButton();
}

/**
 * Lists the drafts whose tabs are gone, if there are any.
 * @returns {Promise<Draft | undefined>} The one to restore.
 */
export async function chooseDraft() {
  const drafts = await abandonedDrafts();
  if (drafts.length === 0) return undefined;
  /** @type {Draft | undefined} */
  let chosen;
  const row = (/** @type {Draft} */ draft) => {
    const name = draft.file?.path ?? "Untitled";
    const about = [draft.model && counted(iconsOf(draft.model).length, "icon"), draft.time && new Date(draft.time).toLocaleString()];
    const restore = () => {
      chosen = draft;
      element.closest("dialog")?.close();
    };
    const discard = () => {
      localStorage.removeItem(draft.key ?? "");
      if (element.parentElement?.childElementCount === 1) element.closest("dialog")?.close();
      element.remove();
    };
    const element = html("div", { className: "row spread", role: "group", ariaLabel: name },
      html("div", {}, html("b", {}, name), paragraph(about.filter(Boolean).join(", "))),
      div("row", button("Restore", restore), button("Discard", discard)));
    return element;
  };
  const about = paragraph("These changes were not saved when their tabs were closed. They are kept until you discard them.");
  await ask("Unsaved work", [about, div("stack", ...drafts.map(row))], ["Later"]);
  await showButton();
  return chosen;
}

/** @returns {void} */
export function keepDrafts() {
  const key = keyFor({ tabId });
  void navigator.locks.request(key, () => new Promise(() => {}));
  let failed = false;
  const hasWork = () => isUnsaved() || state.text !== null;
  on(["model", "value", "file", "text"], () => {
    const { file, model, text } = state;
    const stored = JSON.stringify({ version: 1, file, model: hasWork() ? model : null, text, key, time: Date.now() });
    try {
      if (!hasWork()) localStorage.removeItem(key);
      sessionStorage.setItem(keyFor(state.session.file), stored);
      if (hasWork()) localStorage.setItem(key, stored);
      failed = false;
    } catch {
      if (!failed) toast("The browser has no room for a copy of this model. Save it before you leave the page.");
      failed = true;
    }
  });
  addEventListener("beforeunload", (event) => {
    if (failed && hasWork()) event.preventDefault();
  });
  addEventListener("focus", showButton);
  void showButton();
}
