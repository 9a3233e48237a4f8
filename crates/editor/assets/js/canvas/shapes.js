// How icons and links look.

import { svg } from "../dom.js";

/** @import { Icon, Point } from "../types.js" */
/** @import { Tool } from "../store.js" */

/** Half the side of an icon. */
export const HALF = 22;

/** @type {Record<Tool, string>} */
const GLYPHS = {
  host: "M-12-10h24v16h-24zM0 6v5M-6 11h12",
  master: "M-5-13h10v8h-10zM0-5v11M-10 6v-5h20v5M-13 7h6v6h-6zM-3 7h6v6h-6zM7 7h6v6h-6z",
  cluster: "M-12-13h24v7h-24zM-12-3.5h24v7h-24zM-12 6h24v7h-24zM-8-9.5h1M-8 0h1M-8 9.5h1",
  internet: "M-13 0a13 13 0 1 0 26 0a13 13 0 1 0-26 0h26M0-13c-8 7-8 19 0 26c8-7 8-19 0-26",
  move: "M-8-13v22l6-5 4 9 4-2-4-9h8z",
  select: "M-12-7v-5h5M7-12h5v5M12 7v5h-5M-7 12h-5v-5M-2-12h4M-2 12h4M-12-2v4M12-2v4",
  link: "M-6 6 6-6M-13 9a4 4 0 1 0 8 0a4 4 0 1 0-8 0M5-9a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
};

/**
 * @param {Tool} kind
 * @returns {SVGElement[]}
 */
export const tile = (kind) => [
  svg("rect", { class: "tile", x: -HALF, y: -HALF, width: 2 * HALF, height: 2 * HALF, rx: kind === "internet" ? HALF : 9 }),
  svg("path", { class: "glyph", d: GLYPHS[kind] }),
];

/**
 * @param {string} severity
 * @returns {SVGElement}
 */
export const badge = (severity) =>
  svg("g", { class: `badge ${severity}` }, svg("circle", { r: 8.5 }), svg("path", { d: "M0-4v4M0 4v.1" }));

/**
 * @param {string} name
 * @returns {string}
 */
export function shortened(name) {
  // In a long name such as `node-12.lyon.grid5000.fr`, the first part tells it from its neighbours.
  const letters = [...(name.length > 16 ? name.replace(/^([^.]+)(\.[a-z][^.]*){2,}$/is, "$1") : name)];
  return letters.length > 16 ? `${letters.slice(0, 9).join("")}…${letters.slice(-5).join("")}` : letters.join("");
}

const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/**
 * The line under an icon's name.
 * @param {Icon} icon
 * @returns {string}
 */
export function detailOf(icon) {
  if (!("power" in icon)) return `${compact.format(icon.bandwidth)} Mbit/s`;
  if ("master" in icon && icon.master) return shortened(icon.master.policy ?? "master");
  const count = icon.cores * ("nodes" in icon ? icon.nodes : 1);
  return `${count > 1 ? `${compact.format(count)} × ` : ""}${compact.format(icon.power)} MFlop/s`;
}

/**
 * The same shades as in reports, from pale yellow to dark blue.
 * @param {number} percent
 * @returns {string}
 */
export function shade(percent) {
  const stops = [[250, 243, 190], [134, 203, 180], [40, 140, 190], [24, 48, 120]];
  const at = (Math.min(100, Math.max(0, percent)) / 100) * 3;
  const stop = Math.min(2, Math.floor(at));
  return `rgb(${stops[stop].map((from, channel) => Math.round(from + (stops[stop + 1][channel] - from) * (at - stop)))})`;
}

/**
 * A link's path and its middle.
 * @param {Point} from
 * @param {Point} to
 * @param {number} offset How far it runs to the side, to clear others between the same icons.
 * @param {boolean} oneWay
 * @returns {{path: string, middle: Point}}
 */
export function wire(from, to, offset, oneWay) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  /** @type {(along: number, aside?: number) => Point} */
  const at = (along, aside = 0) => ({
    x: from.x + dx * along - dy * (offset + aside),
    y: from.y + dy * along + dx * (offset + aside),
  });
  const through = (/** @type {Point[]} */ ...points) => `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ")}`;
  const tip = length * 0.62;
  const arrow = oneWay ? through(at(tip - 7, 3.5), at(tip), at(tip - 7, -3.5)) : "";
  return { path: through(at(0), at(length)) + arrow, middle: at(length / 2) };
}
