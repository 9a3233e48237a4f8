// Panning and zooming, and the three spaces: the model's, the scene's and the screen's.

import { byId } from "../dom.js";
import { iconsOf } from "../model.js";
import { emit, on, state } from "../store.js";

/** @import { Box, Icon, Point } from "../types.js" */

/** The distance at which icons and their names stand clear of each other. */
const ROOMY = 96;
const LEAST_ZOOM = 0.01;

/** `spread` stretches a model that was drawn with smaller icons, and leaves its positions alone. */
const view = { x: 0, y: 0, zoom: 1, spread: 1 };

/** @returns {number} The model's distance between the points that icons snap to. */
export const step = () => Math.max(1, Math.round(10 / view.spread));

/** @returns {number} */
export const zoom = () => view.zoom;

/**
 * @param {Icon} icon
 * @returns {Point} In the scene.
 */
export const placeOf = ({ position }) => ({ x: position.x * view.spread, y: position.y * view.spread });

/**
 * @param {Box} box In the model.
 * @returns {Box}
 */
export const inScene = ({ x, y, width, height }) =>
  ({ x: x * view.spread, y: y * view.spread, width: width * view.spread, height: height * view.spread });

/**
 * @param {Box} box In the scene.
 * @returns {Box} From the canvas's corner.
 */
export const onScreen = ({ x, y, width, height }) =>
  ({ x: view.x + x * view.zoom, y: view.y + y * view.zoom, width: width * view.zoom, height: height * view.zoom });

/**
 * @param {Point} point In the scene.
 * @param {Point[]} others
 * @returns {boolean} Whether an icon there would stand clear of icons at the other points.
 */
export const isClear = ({ x, y }, others) => others.every((other) => Math.abs(other.x - x) >= ROOMY || Math.abs(other.y - y) >= ROOMY);

/**
 * @param {{clientX: number, clientY: number}} event
 * @returns {Point} In the scene.
 */
export function pointOf({ clientX, clientY }) {
  const { left, top } = byId("stage").getBoundingClientRect();
  return { x: (clientX - left - view.x) / view.zoom, y: (clientY - top - view.y) / view.zoom };
}

/**
 * @param {Point} point In the scene.
 * @returns {Point} The nearest position in the model that icons snap to.
 */
export function snapped({ x, y }) {
  const snap = (/** @type {number} */ value) => Math.round(value / view.spread / step()) * step();
  return { x: snap(x), y: snap(y) };
}

/** @returns {void} */
function apply() {
  const transform = `translate(${view.x} ${view.y}) scale(${view.zoom})`;
  for (const world of document.getElementsByClassName("world")) world.setAttribute("transform", transform);
  byId("dots").setAttribute("patternTransform", transform);
  byId("stage").classList.toggle("far", view.zoom < 0.4);
  byId("stage").classList.toggle("distant", view.zoom < 0.7);
  byId("zoom").textContent = `${Math.round(view.zoom * 100)}%`;
  emit("view");
}

/**
 * @param {number} x In the screen's pixels.
 * @param {number} y
 * @returns {void}
 */
export function panBy(x, y) {
  view.x += x;
  view.y += y;
  apply();
}

/** @returns {{clientX: number, clientY: number}} */
export function middle() {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

/**
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [around] What stays still.
 * @returns {void}
 */
export function zoomBy(factor, around = middle()) {
  const { x, y } = pointOf(around);
  const before = view.zoom;
  view.zoom = Math.min(3, Math.max(LEAST_ZOOM, before * factor));
  panBy(x * (before - view.zoom), y * (before - view.zoom));
}

/**
 * @param {Icon[]} icons At least one.
 * @returns {{centre: Point, width: number, height: number}} In the scene, with room for names.
 */
function boundsOf(icons) {
  const places = icons.map(placeOf);
  const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)].map((values) => values.sort((a, b) => a - b));
  const [left, right, top, bottom] = [xs[0] - 50, xs[xs.length - 1] + 50, ys[0] - 60, ys[ys.length - 1] + 60];
  return { centre: { x: (left + right) / 2, y: (top + bottom) / 2 }, width: right - left, height: bottom - top };
}

/**
 * Fills the canvas with a box, clear of the controls at its top and bottom.
 * @param {Box} box In the scene.
 * @param {number} [least] The zoom not to go below. A box that is then too large shows its top left.
 * @returns {void}
 */
export function show({ x, y, width, height }, least = 0) {
  const stage = byId("stage").getBoundingClientRect();
  const [side, top] = [15, 45];
  view.zoom = Math.max(LEAST_ZOOM, least, Math.min(1, (stage.width - 2 * side) / width, (stage.height - 2 * top) / height));
  view.x = Math.max(side, (stage.width - width * view.zoom) / 2) - x * view.zoom;
  view.y = Math.max(top, (stage.height - height * view.zoom) / 2) - y * view.zoom;
  apply();
}

/** @returns {void} */
export function fit() {
  const icons = iconsOf(state.model);
  Object.assign(view, { x: 0, y: 0, zoom: 1 });
  if (icons.length === 0) return apply();
  const { centre, width, height } = boundsOf(icons);
  show({ x: centre.x - width / 2, y: centre.y - height / 2, width, height });
}

/**
 * Pans just far enough to bring these icons into view.
 * @param {Icon[]} icons
 * @returns {void}
 */
export function reveal(icons) {
  if (icons.length === 0) return;
  const stage = byId("stage").getBoundingClientRect();
  const { centre, width, height } = boundsOf(icons);
  /** @type {(at: number, size: number, room: number) => number} */
  const shift = (at, size, room) => {
    const margin = Math.min(size * view.zoom, room) / 2;
    return Math.min(Math.max(at, margin), room - margin) - at;
  };
  panBy(shift(view.x + centre.x * view.zoom, width, stage.width), shift(view.y + centre.y * view.zoom, height, stage.height));
}

/**
 * @param {Icon[]} icons
 * @returns {number}
 */
function spreadFor(icons) {
  const nearest = icons.slice(0, 60).map(({ position: from }) =>
    icons.reduce((least, { position: to }) => Math.min(least, Math.hypot(to.x - from.x, to.y - from.y) || Infinity), Infinity));
  const typical = nearest.sort((a, b) => a - b)[nearest.length >> 1] ?? ROOMY;
  return typical < 0.8 * ROOMY ? Math.min(3, ROOMY / typical) : 1;
}

/** @returns {void} */
export function startView() {
  on(["document"], () => {
    view.spread = spreadFor(iconsOf(state.model));
  });
  // What is in the middle stays there when the window or the panel below changes size.
  let size = byId("stage").getBoundingClientRect();
  new ResizeObserver(([{ contentRect }]) => {
    panBy((contentRect.width - size.width) / 2, (contentRect.height - size.height) / 2);
    size = contentRect;
  }).observe(byId("stage"));
  byId("stage").addEventListener("wheel", (event) => {
    event.preventDefault();
    const distance = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as a wheel with Ctrl, in much smaller steps.
    const rate = event.ctrlKey && Math.abs(distance) < 50 ? 0.01 : 0.0015;
    zoomBy(Math.exp(-distance * rate), event);
  }, { passive: false });
}
