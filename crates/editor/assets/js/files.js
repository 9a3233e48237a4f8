// New, open and save.

import { Refusal, call } from "./api.js";
import { ask, bullets, toast } from "./dialogs.js";
import { html, paragraph } from "./dom.js";
import { identified } from "./model.js";
import { folderOf, pickFile } from "./picker.js";
import { begin, commit, emit, isUnsaved, markSaved, state } from "./store.js";

/** @import { Model, Opened } from "./types.js" */

/** What the user last agreed to lose, so that each save of one file does not ask again. @type {string[]} */
let acceptedLosses = [];

/**
 * Offers to save unsaved work.
 * @returns {Promise<boolean>} Whether to go on.
 */
async function mayLeave() {
  if (!isUnsaved()) return true;
  const body = [paragraph(`${state.file?.path ?? "This model"} has changes that are not saved.`, "")];
  const choice = await ask("Save your changes?", body, ["Save", "Discard", "Cancel"]);
  return choice === "Discard" || (choice === "Save" && (await save()) && !isUnsaved());
}

/**
 * @param {Model} model
 * @returns {Promise<void>}
 */
export async function startNew(model) {
  if (await mayLeave()) begin(model, null, model.hosts.length > 0);
}

/**
 * @param {string} path
 * @returns {Promise<boolean>}
 */
export async function openPath(path) {
  /** @type {Opened} */
  const { model, file, notes } = await call("open", { path });
  begin(model, file);
  acceptedLosses = [];
  if (notes.length > 0) void ask(`About ${file.path}`, [bullets(notes)], ["Close"]);
  return true;
}

/** @returns {Promise<void>} */
export async function open() {
  if (await mayLeave()) await pickFile({ title: "Open a model", verb: "Open", accept: openPath });
}

/**
 * Asks the server to write a file, and the user for whatever the server wants agreed first.
 * @param {string} name
 * @param {object} request
 * @returns {Promise<any>} The server's answer, or null if the user declined.
 */
export async function writeWithConsent(name, request) {
  try {
    return await call(name, request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { stamp, losses } = error.details;
    if (losses) {
      const agreed = await ask("Saving would lose something", [bullets(losses)], ["Save anyway", "Cancel"]);
      if (agreed) acceptedLosses = losses;
      return agreed ? writeWithConsent(name, { ...request, accepted_losses: losses }) : null;
    }
    if (stamp === undefined) throw error;
    // Keeping the file is the choice that Enter makes.
    const choice = await ask("Replace the file?", [paragraph(error.message, "")], ["Keep the file", "Replace it"]);
    return choice === "Replace it" ? writeWithConsent(name, { ...request, stamp }) : null;
  }
}

/**
 * @param {string} path
 * @param {string} format
 * @returns {Promise<boolean>}
 */
async function saveTo(path, format) {
  const model = structuredClone(state.model);
  const from = state.file?.path;
  const agreed = path === from ? { stamp: state.file?.stamp, accepted_losses: acceptedLosses } : {};
  const answer = await writeWithConsent("save", { model, from, path, format, ...agreed });
  if (!answer) return false;
  if (answer.is_export) {
    toast(`Wrote a copy to ${answer.file.path}. The iconic format keeps the whole model.`);
  } else if (answer.model) {
    // In another folder, the paths in the model are spelt differently.
    begin(answer.model, answer.file);
    toast(`Saved ${answer.file.path}, with its paths adjusted.`);
  } else {
    markSaved(answer.file, model);
    toast(`Saved ${answer.file.path}.`);
  }
  return true;
}

/** @returns {Promise<boolean>} */
export const save = () => (state.file ? saveTo(state.file.path, state.file.format) : saveAs());

/** @returns {Promise<boolean>} */
export function saveAs() {
  const { formats } = state.session;
  const path = state.file?.path ?? "model.iconic";
  const name = html("input", { value: path.slice(folderOf(path).length) });
  const menu = html("select", {}, ...formats.map((format) => html("option", { value: format.name }, format.title)));
  menu.value = state.file?.format ?? "iconic";
  const extension = () => `.${formats[menu.selectedIndex].extension}`;
  menu.onchange = () => (name.value = name.value.replace(/\.[^./]*$/, "") + extension());
  const followName = () => {
    menu.value = formats.find((format) => name.value.endsWith(`.${format.extension}`))?.name ?? menu.value;
  };
  name.oninput = followName;
  return pickFile({
    title: "Save the model",
    verb: "Save",
    name,
    extra: html("label", { className: "field" }, "Format", menu),
    accept: (chosen) => {
      if (!chosen.endsWith(extension())) followName();
      return saveTo(/\.[^./]+$/.test(chosen) ? chosen : chosen + extension(), menu.value);
    },
  });
}

/**
 * Edits the model as iconic text, which also reaches routes and outages.
 * @returns {Promise<void>}
 */
export async function editText() {
  const { text } = await call("print", { model: state.model, format: "iconic" });
  const area = html("textarea", { value: text, spellcheck: false, autofocus: true, ariaLabel: "Model text" });
  /** @type {string[]} */
  const notes = [];
  const accept = async () => {
    const parsed = await call("parse", { text: area.value });
    notes.push(...parsed.notes);
    state.model = identified(parsed.model);
    commit();
    emit("document");
    return true;
  };
  const about = paragraph("Change the text, or paste a model in any format that the editor opens.");
  await ask("Edit as text", [about, area], ["Apply", "Cancel"], { large: true, accept });
  if (notes.length > 0) await ask("About the text", [bullets(notes)], ["Close"]);
}
