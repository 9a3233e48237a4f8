// A list of the files in the editor's folder, for dialogs.

import { call } from "./api.js";
import { ask, attempt } from "./dialogs.js";
import { button, div, fill, html, paragraph } from "./dom.js";
import { state } from "./store.js";

/**
 * @param {string | undefined} path
 * @returns {string} The folder of `path`: empty, or ending in "/".
 */
export const folderOf = (path = "") => path.slice(0, path.lastIndexOf("/") + 1);

/**
 * The way to `path` from `folder`. Both start at the editor's folder.
 * @param {string} folder
 * @param {string} path
 * @returns {string}
 */
export function relativeTo(folder, path) {
  return path.startsWith(folder) ? path.slice(folder.length) : `../${relativeTo(folderOf(folder.slice(0, -1)), path)}`;
}

/**
 * Lets the user pick or name a file, starting beside the model.
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.verb
 * @param {(path: string) => Promise<boolean>} options.accept False keeps the dialog open.
 * @param {HTMLInputElement} [options.name] The field for the file's name.
 * @param {HTMLElement} [options.extra] Shown under that field.
 * @returns {Promise<boolean>}
 */
export async function pickFile({ title, verb, accept, name = html("input"), extra }) {
  let folder = "";
  const place = paragraph("");
  const list = div("list");

  /** @type {(next: string) => Promise<void>} */
  const browse = async (next) => {
    /** @type {{folders: string[], files: string[], left_out: number}} */
    const listing = await call("list", { path: next });
    folder = next;
    place.textContent = `${state.session.folder}/${folder}`;
    const enter = (/** @type {string} */ label, /** @type {string} */ path) =>
      html("button", { type: "button", onclick: () => attempt(() => browse(path)) }, html("b", {}, label));
    const choose = (/** @type {string} */ file) =>
      Object.assign(button(file, () => (name.value = file)), { ondblclick: () => name.form?.requestSubmit() });
    fill(list,
      folder && enter("../", folderOf(folder.slice(0, -1))),
      ...listing.folders.map((inner) => enter(`${inner}/`, `${folder}${inner}/`)),
      ...listing.files.map(choose),
      listing.files.length === 0 && paragraph("No files here."),
      listing.left_out > 0 && paragraph(`${listing.left_out} more are not listed; type the name.`));
  };

  await browse(folderOf(state.file?.path)).catch(() => browse(""));
  Object.assign(name, { required: true, autofocus: true, spellcheck: false });
  const body = [place, list, html("label", { className: "field" }, "File name", name), extra];
  const answer = ask(title, body, [verb, "Cancel"], { accept: () => accept(folder + name.value.trim()) });
  name.setSelectionRange(0, name.value.lastIndexOf("."));
  return (await answer) === verb;
}
