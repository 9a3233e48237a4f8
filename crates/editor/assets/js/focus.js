// Keeps the keyboard's focus on something that can be seen.

import { byId } from "./dom.js";

/**
 * When the focused control is removed or hidden, the focus goes to its panel, or to the tab that
 * replaced that panel, or else to the canvas.
 * @returns {void}
 */
export function keepFocus() {
  /** @type {Element | null} */
  let region = null;
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && !target.closest("dialog")) region = target.closest("[role=tabpanel]");
  });
  const restore = () => {
    const active = document.activeElement;
    if (active !== document.body && !active?.closest("[hidden]")) return;
    const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
    const panel = region?.closest("[hidden]") ? region.parentElement?.querySelector("[aria-selected=true]") : region;
    const next = dialog?.querySelector("footer button") ?? panel;
    (next instanceof HTMLElement ? next : byId("canvas")).focus({ preventScroll: true });
  };
  new MutationObserver(restore).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden"] });
  restore();
}
