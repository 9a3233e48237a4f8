// Labelled controls. Each calls `change` only with a value of the right type.

import { html, paragraph } from "../dom.js";

/**
 * Takes a new value, and gives the reason if it will not do. `source` is the field that is being
 * typed in.
 * @template Value
 * @typedef {(value: Value, source: HTMLElement) => string | void} Change
 */

/**
 * @param {string} label
 * @param {string | undefined} value Undefined where several items differ.
 * @param {Change<string>} change
 * @param {{unit?: string, placeholder?: string}} [options]
 * @returns {HTMLElement}
 */
export function textField(label, value, change, { unit, placeholder = "" } = {}) {
  const input = html("input", {
    value: value ?? "",
    placeholder: value === undefined ? "mixed" : placeholder,
    ariaLabel: label,
    spellcheck: false,
    autocomplete: "off",
  });
  const fault = paragraph("", "error");
  let accepted = input.value;
  const show = (/** @type {string} */ reason) => {
    fault.textContent = reason;
    input.ariaInvalid = String(reason !== "");
  };
  input.oninput = () => {
    show(change(input.value.trim(), input) ?? "");
    if (!fault.textContent) accepted = input.value;
  };
  // A field that is left must show what the model really holds.
  input.onblur = () => {
    if (!fault.textContent) return;
    input.value = accepted;
    show("");
  };
  const suffix = unit !== undefined && html("span", { className: "unit" }, unit);
  return html("label", { className: "field" }, html("span", {}, label), input, suffix, fault);
}

/**
 * @typedef {object} NumberOptions
 * @property {string} [unit]
 * @property {number} [scale] What the model's value is multiplied by for people.
 * @property {number} [most] Makes it a whole number, up to this.
 * @property {string} [blank] What an empty field means. It then gives 0.
 */

/**
 * @param {string} label
 * @param {number | null | undefined} value
 * @param {Change<number>} change
 * @param {NumberOptions} [options]
 * @returns {HTMLElement}
 */
export function numberField(label, value, change, { unit = "", scale = 1, most, blank } = {}) {
  // Scaling must not turn 7% into 7.000000000000001%.
  const tidy = (/** @type {number} */ number) => (scale === 1 ? number : Number(number.toPrecision(14)));
  const shown = value === undefined ? undefined : value === null ? "" : String(tidy(value * scale));
  return textField(label, shown, (text, source) => {
    const number = Number(text);
    if (!Number.isFinite(number) || (text === "" && !blank)) return "Enter a number, such as 12 or 0.5.";
    if (most && !(Number.isInteger(number) && number >= 0 && number <= most)) {
      return `Enter a whole number, up to ${most.toLocaleString("en")}.`;
    }
    return change(tidy(number / scale), source);
  }, { unit, placeholder: blank });
}

/**
 * @param {string} label
 * @param {string | undefined} value It gets an entry of its own if `choices` lacks it.
 * @param {[string, string][]} choices Each value, with what people read.
 * @param {(value: string) => void} change
 * @returns {HTMLElement}
 */
export function choiceField(label, value, choices, change) {
  const menu = html("select", { ariaLabel: label }, ...choices.map(([key, text]) => html("option", { value: key }, text)));
  if (!choices.some(([key]) => key === value)) {
    menu.prepend(html("option", { value: value ?? "", disabled: value === undefined }, value ?? "mixed"));
  }
  menu.value = value ?? "";
  menu.onchange = () => change(menu.value);
  return html("label", { className: "field" }, html("span", {}, label), menu);
}

/**
 * @param {string} label
 * @param {boolean | undefined} value
 * @param {(value: boolean) => void} change
 * @returns {HTMLElement}
 */
export function tickField(label, value, change) {
  const box = html("input", { type: "checkbox", checked: value === true, indeterminate: value === undefined });
  box.onchange = () => change(box.checked);
  return html("label", { className: "tick" }, box, label);
}

export const MOST_U32 = 2 ** 32 - 1;
