// Labelled controls. A typed value reaches the model whole, on Enter or on leaving the field. One
// that is refused changes nothing, and stays in view until it is corrected or given up with Escape.

import { toast } from "../dialogs.js";
import { byId, controlsOf, fill, html } from "../dom.js";
import { readCount, readNumber, readPercentage, readSeconds } from "../numbers.js";
import { emit, select, state } from "../store.js";
import { showTab } from "../tabs.js";

/** @import { Child } from "../dom.js" */
/** @import { Refused } from "../types.js" */

/**
 * Takes a new value, and gives the reason if it will not do. `source` is for `commit`.
 * @template Value
 * @typedef {(value: Value, source: object) => string | void} Change
 */

/**
 * @typedef {object} TextField
 * @property {string} key Tells it from every other field, even after its form is built again.
 * @property {Omit<Refused, "text" | "reason">} place
 * @property {() => boolean} isEdited
 * @property {() => void} submit
 * @property {(reason: string) => void} showReason
 */

/** @type {WeakMap<Element, TextField>} */
const fields = new WeakMap();
/** A field that is removed loses the focus, which must not submit its half-typed text. */
let rebuilding = false;
/**
 * While a click in a panel is under way: what to submit at its end. A message that appeared sooner
 * would move the control from under the pointer.
 * @type {(() => void)[] | null}
 */
let clicking = null;

/**
 * @param {string} label
 * @param {string | undefined} value Undefined where several items differ.
 * @param {Change<string>} change
 * @param {{unit?: string, placeholder?: string, respell?: (text: string) => string}} [options]
 *   `respell` gives the text to show for one that was accepted.
 * @returns {HTMLElement}
 */
export function textField(label, value, change, { unit, placeholder = "", respell = (text) => text } = {}) {
  const input = html("input", {
    value: value ?? "",
    placeholder: value === undefined ? "mixed" : placeholder,
    ariaLabel: label,
    spellcheck: false,
    autocomplete: "off",
  });
  const fault = html("p", { className: "error", role: "alert" });
  let accepted = input.value;
  /** @type {TextField} */
  const field = {
    key: "",
    place: { panel: "", selection: [], control: "", label },
    isEdited: () => input.value !== accepted,
    showReason: (reason) => {
      fault.textContent = reason && `${reason} Escape puts back ${accepted || "what was there"}.`;
      input.ariaInvalid = String(reason !== "");
    },
    submit: () => {
      const text = input.value.trim();
      const reason = (text === accepted ? "" : change(text, {})) ?? "";
      if (!reason && field.isEdited()) accepted = input.value = text && respell(text);
      field.showReason(reason);
      if (reason) state.refused.set(field.key, { ...field.place, text, reason });
      if (reason || state.refused.delete(field.key)) emit("refused");
    },
  };
  fields.set(input, field);
  input.onblur = () => {
    // A field keeps the focus while the user is in another window, and may be only half typed.
    if (rebuilding || document.activeElement === input) return;
    if (clicking) clicking.push(field.submit);
    else field.submit();
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape" && field.isEdited()) {
      event.stopPropagation();
      input.value = accepted;
    } else if (event.key !== "Enter") return;
    field.submit();
  };
  const suffix = unit !== undefined && html("span", { className: "unit" }, unit);
  return html("label", { className: "field" }, html("span", {}, label), input, suffix, fault);
}

/**
 * @typedef {object} NumberOptions
 * @property {string} [unit] With "%" the value is a fraction, and with "s" other units may be typed.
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
export function numberField(label, value, change, { unit = "", most, blank } = {}) {
  const read = (/** @type {string} */ text) => {
    if (text === "" && blank) return { value: 0 };
    if (most) return readCount(text, most);
    return unit === "%" ? readPercentage(text) : unit === "s" ? readSeconds(text) : readNumber(text);
  };
  // Scaling must not turn 7% into 7.000000000000001%.
  const spell = (/** @type {number} */ number) => String(unit === "%" ? Number((number * 100).toPrecision(14)) : number);
  let latest = 0;
  return textField(label, value === null ? "" : value === undefined ? value : spell(value), (text, source) => {
    const reading = read(text);
    if ("reason" in reading) return reading.reason;
    if (text !== "" && blank && reading.value === 0) return `Enter 1 or more, or leave it empty for ${blank}.`;
    latest = reading.value;
    return change(latest, source);
  }, { unit, placeholder: blank, respell: () => spell(latest) });
}

/**
 * A field for a name, which may not be empty.
 * @param {string} label
 * @param {string | undefined} value
 * @param {Change<string>} change
 * @returns {HTMLElement}
 */
export const nameField = (label, value, change) =>
  textField(label, value, (name, source) => (name === "" ? "Enter a name." : change(name, source)));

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

/**
 * Replaces the form in a panel, and keeps the text of fields that are refused or being typed in.
 * @param {string} panel
 * @param {number[]} selection The items that the form is about.
 * @param {...Child} children
 * @returns {void}
 */
export function fillForm(panel, selection, ...children) {
  const active = document.activeElement;
  const typing = active instanceof HTMLInputElement && fields.get(active)?.isEdited() ? active : null;
  rebuilding = true;
  fill(byId(panel), ...children);
  rebuilding = false;

  const form = `${panel} ${selection} `;
  const vanished = new Set([...state.refused.keys()].filter((key) => key.startsWith(form)));
  for (const [control, input] of controlsOf(byId(panel))) {
    const field = fields.get(input);
    if (!field || !(input instanceof HTMLInputElement)) continue;
    field.key = form + control;
    Object.assign(field.place, { panel, selection, control });
    vanished.delete(field.key);
    const refused = state.refused.get(field.key);
    if (refused) {
      input.value = refused.text;
      field.showReason(refused.reason);
    }
    if (typing && fields.get(typing)?.key === field.key) {
      input.value = typing.value;
      input.setSelectionRange(typing.selectionStart, typing.selectionEnd);
    }
  }
  for (const key of vanished) state.refused.delete(key);
  if (vanished.size > 0) emit("refused");
}

/** Submits the field that has the focus, for a key that acts without leaving it. @returns {void} */
export function submitFocused() {
  if (document.activeElement) fields.get(document.activeElement)?.submit();
}

/**
 * @param {Refused} refused
 * @returns {void}
 */
export function goToRefused({ panel, selection, control }) {
  if (selection.length > 0) select(selection);
  showTab(panel);
  controlsOf(byId(panel)).get(control)?.focus();
}

/**
 * Leads the user to a refused value, if there is one.
 * @param {string} verb What it stands in the way of, such as "saved".
 * @returns {boolean} Whether every value was accepted.
 */
export function allAccepted(verb) {
  const [first] = state.refused.values();
  if (!first) return true;
  goToRefused(first);
  toast(`Nothing was ${verb}: “${first.text}” will not do for ${first.label}.`);
  return false;
}

/** @returns {void} */
export function startFields() {
  addEventListener("pointerdown", ({ target }) => {
    // A menu opens on the press, and keeps the release to itself.
    if (target instanceof Element && target.closest("[role=tabpanel]") && !target.closest("select")) clicking ??= [];
  }, { capture: true });
  const release = () => {
    const waiting = clicking ?? [];
    clicking = null;
    for (const submit of waiting) submit();
  };
  for (const type of ["pointerup", "pointercancel", "keydown"]) addEventListener(type, release, { capture: true });
  addEventListener("beforeunload", submitFocused);
}

export const MOST_U32 = 2 ** 32 - 1;
