// Questions, notices and passing messages.

import { messageOf } from "./api.js";
import { button, byId, html, paragraph } from "./dom.js";

/** @import { Child } from "./dom.js" */

let toastTimer = 0;

/**
 * @param {string} message
 * @returns {void}
 */
export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2500 + 40 * message.length);
}

/**
 * Shows a dialog. Enter gives the first choice; Escape and "Cancel" give "".
 * @param {string} title
 * @param {Child[]} body
 * @param {string[]} choices
 * @param {{large?: boolean, accept?: () => Promise<boolean>, mayEscape?: () => Promise<boolean>}} [options]
 *   If `accept` gives false or fails, the first choice leaves the dialog open. So does Escape, if
 *   `mayEscape` gives false.
 * @returns {Promise<string>}
 */
export function ask(title, body, choices, { large = false, accept, mayEscape } = {}) {
  const [first, ...others] = choices;
  const dialog = html("dialog", { className: large ? "large" : "", ariaLabel: title });
  const fault = paragraph("", "error");
  const footer = html("footer", { className: "row" },
    html("button", { className: "primary", autofocus: true }, first),
    ...others.map((choice) => button(choice, () => dialog.close(choice === "Cancel" ? "" : choice))));
  const form = html("form", { className: "stack" }, html("h2", {}, title), ...body, fault, footer);
  dialog.append(form);
  let accepting = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (accepting) return;
    accepting = true;
    try {
      if (!accept || (await accept())) dialog.close(first);
    } catch (error) {
      fault.textContent = messageOf(error);
    }
    accepting = false;
  };
  // The key is caught, since a browser lets a page refuse only one "cancel" event in a row.
  dialog.onkeydown = async (event) => {
    if (event.key !== "Escape" || !mayEscape) return;
    event.preventDefault();
    if (await mayEscape()) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * @param {string[]} lines
 * @returns {HTMLElement}
 */
export const bullets = (lines) => html("ul", {}, ...lines.map((line) => html("li", {}, line)));

/**
 * Runs something that the user asked for, and shows why if it fails.
 * @param {() => unknown} action
 * @returns {Promise<void>}
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    await ask("That did not work", [paragraph(messageOf(error), "error")], ["Close"]);
  }
}

/**
 * Makes a guard that lets one action run at a time, and ignores those asked for meanwhile, as by
 * the second click of a double click.
 * @returns {(action: () => Promise<unknown>) => Promise<void>}
 */
export function oneAtATime() {
  let busy = false;
  return async (action) => {
    if (busy) return;
    busy = true;
    await action().finally(() => (busy = false));
  };
}
