// Finds a place for each icon's name where no icon and no other name covers it.

import { HALF } from "./shapes.js";

/** @import { Box, Point } from "../types.js" */
/**
 * @typedef {object} Label
 * @property {SVGElement} element The icon, with its two lines of text.
 * @property {Point} at
 * @property {boolean} prefersAbove
 */

/** Where the text starts under an icon, and the heights of its two lines. */
const [TOP, NAME, DETAIL] = [HALF + 6, 16, 14];
/** The side of the squares that taken places are filed under. */
const SQUARE = 160;

const ruler = document.createElement("canvas").getContext("2d");

/**
 * @param {Element | null} text
 * @param {number} size
 * @returns {number}
 */
function widthOf(text, size) {
  if (!ruler) return 0;
  ruler.font = `${size}px "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif`;
  return ruler.measureText(text?.textContent ?? "").width + 4;
}

/**
 * @param {Box} box
 * @returns {string[]}
 */
function squaresOf({ x, y, width, height }) {
  const span = (/** @type {number} */ from, /** @type {number} */ size) => [...new Set([from, from + size / 2, from + size].map((at) => Math.floor(at / SQUARE)))];
  return span(x, width).flatMap((column) => span(y, height).map((row) => `${column} ${row}`));
}

/**
 * Tries under and above each icon, then the name alone on each side. A name that fits nowhere is
 * shown only while its icon is pointed at or selected.
 * @param {Label[]} labels
 * @returns {void}
 */
export function placeLabels(labels) {
  /** @type {Map<string, Box[]>} */
  const taken = new Map();
  const take = (/** @type {Box} */ box) => squaresOf(box).forEach((square) => taken.get(square)?.push(box) ?? taken.set(square, [box]));
  const isFree = (/** @type {Box} */ a) => squaresOf(a).every((square) =>
    (taken.get(square) ?? []).every((b) => a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height));
  for (const { at } of labels) take({ x: at.x - HALF, y: at.y - HALF, width: 2 * HALF, height: 2 * HALF });

  for (const { element, at, prefersAbove } of labels) {
    const name = widthOf(element.querySelector(".name"), 13);
    const whole = { width: Math.max(name, widthOf(element.querySelector(".detail"), 11)), height: NAME + DETAIL };
    const terse = { width: name, height: NAME };
    const [below, above] = [{ ...whole, x: 0, y: 0 }, { ...whole, x: 0, y: -2 * TOP - whole.height }];
    const places = [
      ...(prefersAbove ? [above, below] : [below, above]),
      { ...terse, x: 0, y: 0 },
      { ...terse, x: 0, y: -2 * TOP - NAME },
      ...[1, -1].map((side) => ({ ...terse, x: side * (TOP + name / 2), y: -TOP - NAME / 2 })),
    ];
    const boxOf = (/** @type {Box} */ { x, y, width, height }) => ({ x: at.x + x - width / 2, y: at.y + TOP + y, width, height });
    const place = places.find((other) => isFree(boxOf(other)));
    if (place) take(boxOf(place));
    element.classList.toggle("unnamed", !place);
    element.classList.toggle("terse", place?.height !== whole.height);
    element.style.setProperty("--label", `${place?.x ?? 0}px ${place?.y ?? 0}px`);
  }
}
