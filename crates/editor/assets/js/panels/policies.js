// The policies to choose from: the built-in ones, and the rule files beside the model.

import { call } from "../api.js";
import { div, paragraph } from "../dom.js";
import { on, set, state } from "../store.js";
import { choiceField } from "./fields.js";

/** @returns {Promise<void>} */
export async function refreshPolicies() {
  // The list of problems already says when the server is gone.
  const policies = await call("policies", { file: state.file?.path }).catch(() => state.policies);
  if (JSON.stringify(policies) !== JSON.stringify(state.policies)) set("policies", policies);
}

/**
 * @param {string | undefined} value
 * @param {(policy: string) => void} change
 * @returns {HTMLElement}
 */
export function policyField(value, change) {
  const fold = (/** @type {string} */ name) => name.toLowerCase().replace(/[-_]/g, "");
  const known = state.policies.find(({ name, is_file }) => (is_file ? name === value : fold(name) === fold(value ?? "")));
  return div("stack",
    choiceField("Policy", known?.name ?? value, state.policies.map(({ name }) => [name, name]), change),
    paragraph(known?.description ?? ""));
}

/** @returns {void} */
export function startPolicies() {
  on(["file"], refreshPolicies);
  addEventListener("focus", refreshPolicies);
}
