// Follows one press of a pointer, and tells a click from a drag.

/**
 * @typedef {object} Drag
 * @property {(event: PointerEvent) => void} [move] Called once the pointer has really moved.
 * @property {(event: PointerEvent) => void} [drop]
 * @property {() => void} [click]
 * @property {() => void} [cancel] Called on Escape, in place of `drop`.
 * @property {() => void} [end] Called first, however the press ends.
 */

/** A hand shakes this many pixels in a click. */
const SLACK = 4;

let active = false;

/** @returns {boolean} */
export const isDragging = () => active;

/**
 * @param {PointerEvent} start
 * @param {Drag} drag
 * @returns {void}
 */
export function track(start, drag) {
  if (active) return;
  active = true;
  let moved = false;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const finish = (/** @type {(() => void) | undefined} */ outcome) => {
    active = false;
    listening.abort();
    drag.end?.();
    outcome?.();
  };
  addEventListener("pointermove", (event) => {
    if (event.pointerId !== start.pointerId) return;
    moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK;
    if (moved) drag.move?.(event);
  }, options);
  addEventListener("pointerup", (event) => finish(moved ? () => drag.drop?.(event) : drag.click), options);
  addEventListener("pointercancel", () => finish(drag.cancel), options);
  addEventListener("keydown", (event) => {
    // No command may change the model under a drag.
    event.stopPropagation();
    if (event.key === "Escape") finish(drag.cancel);
  }, options);
}
