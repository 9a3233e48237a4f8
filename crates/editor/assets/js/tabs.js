// The two sets of tabs.

import { byId } from "./dom.js";
import { emit } from "./store.js";

/**
 * @param {string} panel
 * @returns {void}
 */
export function showTab(panel) {
  for (const tab of byId(panel).parentElement?.querySelectorAll("[role=tab]") ?? []) {
    const own = tab.getAttribute("aria-controls") ?? "";
    tab.ariaSelected = String(own === panel);
    byId(own).hidden = own !== panel;
  }
  emit("tab");
}

/** @returns {void} */
export function startTabs() {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls") ?? ""));
  }
  showTab("settings");
  showTab("problems");
}
