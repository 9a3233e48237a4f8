// New, open and save.

import { Refusal, call } from "./api.js";
import { ask, bullets, toast } from "./dialogs.js";
import { html, paragraph } from "./dom.js";
import { chooseDraft, takeOver } from "./draft.js";
import { hasPositions, identified, itemsOf } from "./model.js";
import { laidOut, openPath } from "./opening.js";
import { allAccepted } from "./panels/fields.js";
import { folderOf, pickFile } from "./picker.js";
import { begin, commit, emit, isUnsaved, markSaved, set, state } from "./store.js";

/** @import { Model, ModelFile } from "./types.js" */
/** @import { Draft } from "./draft.js" */

/** What the user agreed to lose from a file, so that each save does not ask again. @type {WeakMap<ModelFile, string[]>} */
const acceptedLosses = new WeakMap();

/**
 * Offers to save unsaved work.
 * @returns {Promise<boolean>} Whether to go on.
 */
async function mayLeave() {
  if (!isUnsaved()) return true;
  const body = [paragraph(`${state.file?.path ?? "This model"} has changes that are not saved.`, "")];
  const choice = await ask("Save your changes?", body, ["Save", "Discard", "Cancel"]);
  return choice === "Discard" || (choice === "Save" && (await save().then(() => !isUnsaved())));
}

/**
 * @param {Model} model
 * @returns {Promise<void>}
 */
export async function startNew(model) {
  if (await mayLeave()) begin(model, null, model.hosts.length > 0);
}

/**
 * @param {Draft} draft
 * @returns {void}
 */
export function restore(draft) {
  if (!draft.model) return;
  begin(draft.model, draft.file, true);
  set("text", draft.text ?? null);
  void takeOver(draft);
  toast("Your unsaved work is back.");
  if (draft.text) void editText();
}

/** @returns {Promise<void>} */
export async function restoreAnother() {
  const draft = await chooseDraft();
  if (draft && (await mayLeave())) restore(draft);
}

/** @returns {Promise<void>} */
export async function open() {
  if (await mayLeave()) await pickFile({ title: "Open a model", verb: "Open", accept: openPath });
}

/**
 * Asks the server to write a file, and the user for whatever the server wants agreed first.
 * @param {string} name
 * @param {{path: string, accepted_losses?: string[]} & Record<string, unknown>} request
 * @param {() => Promise<unknown>} [saveElsewhere] Offered first, if the file would lose something.
 * @returns {Promise<any>} The server's answer with the losses that were agreed, or null if the
 *   user declined or saved elsewhere.
 */
export async function writeWithConsent(name, request, saveElsewhere) {
  try {
    return { ...(await call(name, request)), losses: request.accepted_losses ?? [] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { stamp, losses } = error.details;
    if (losses) {
      const advice = saveElsewhere && paragraph(`“Save as” writes a new file, and leaves ${request.path} as it is.`);
      const choices = [...(saveElsewhere ? ["Save as…"] : []), "Save anyway", "Cancel"];
      const choice = await ask("Saving would lose something", [bullets(losses), advice], choices);
      if (choice === "Save as…") await saveElsewhere?.();
      return choice === "Save anyway" ? writeWithConsent(name, { ...request, accepted_losses: losses }) : null;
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
 * @param {boolean} asked Whether the user has just chosen this path.
 * @returns {Promise<boolean>}
 */
async function saveTo(path, format, asked) {
  const model = structuredClone(state.model);
  const { file } = state;
  const isOwn = file?.path === path;
  const agreed = isOwn ? { stamp: file.stamp, accepted_losses: acceptedLosses.get(file) ?? [] } : {};
  const has_positions = hasPositions(model);
  const request = { model, has_positions, from: file?.path, reading: file?.reading, path, format, ...agreed };
  const answer = await writeWithConsent("save", request, isOwn && !asked ? () => saveAs(true) : undefined);
  if (!answer) return false;
  acceptedLosses.set(answer.file, answer.losses);
  if (answer.is_export) {
    toast(`Wrote a copy to ${answer.file.path}. The iconic format keeps the whole model.`);
  } else if (answer.model) {
    // In another folder, the paths in the model are spelt differently.
    begin(laidOut({ model: answer.model, has_positions }), answer.file);
    toast(`Saved ${answer.file.path}, with its paths adjusted.`);
  } else {
    markSaved(answer.file, model);
    toast(`Saved ${answer.file.path}.`);
  }
  return true;
}

/** @returns {Promise<boolean>} */
export async function save() {
  if (!state.file) return saveAs();
  return allAccepted("saved") && saveTo(state.file.path, state.file.format, false);
}

/**
 * @param {boolean} [beside] Whether to propose an iconic file of another name than the present one.
 * @returns {Promise<boolean>}
 */
export async function saveAs(beside = false) {
  if (!allAccepted("saved")) return false;
  const { formats } = state.session;
  const own = state.file?.path ?? "model.iconic";
  const path = beside ? own.replace(/(\.[^./]*)?$/, own.endsWith(".iconic") ? "-edited.iconic" : ".iconic") : own;
  const name = html("input", { value: path.slice(folderOf(path).length) });
  const menu = html("select", {}, ...formats.map((format) => html("option", { value: format.name }, format.title)));
  menu.value = (!beside && state.file?.format) || "iconic";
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
      return saveTo(/\.[^./]+$/.test(chosen) ? chosen : chosen + extension(), menu.value, true);
    },
  });
}

/**
 * Edits the model as iconic text, which also reaches routes and outages.
 * @returns {Promise<void>}
 */
export async function editText() {
  const { text } = await call("print", { model: state.model, format: "iconic", has_positions: hasPositions(state.model) });
  const area = html("textarea", { value: state.text ?? text, spellcheck: false, autofocus: true, ariaLabel: "Model text" });
  area.oninput = () => set("text", area.value === text ? null : area.value);
  const mayEscape = async () => state.text === null
    || (await ask("Discard your typing?", [paragraph("The text has changes that are not applied.", "")], ["Keep editing", "Discard"])) === "Discard";
  /** @type {string[]} */
  const notes = [];
  const accept = async () => {
    const parsed = await call("parse", { text: area.value });
    notes.push(...parsed.notes);
    identified(parsed.model, itemsOf(state.model));
    state.model = laidOut(parsed);
    commit();
    emit("document");
    return true;
  };
  const about = paragraph("Change the text, or paste a model in any format that the editor opens.");
  await ask("Edit as text", [about, area], ["Apply", "Cancel"], { large: true, accept, mayEscape });
  set("text", null);
  if (notes.length > 0) await ask("About the text", [bullets(notes)], ["Close"]);
}
