// Draws the model. An element is rebuilt only when its look changes, and a drag moves only the
// icons concerned and their links.

import { byId, svg } from "../dom.js";
import { iconsOf, kindOf } from "../model.js";
import { on, selected, state } from "../store.js";
import { isGrouped, isShown, landmarks, standInFor } from "./frames.js";
import { placeLabels } from "./labels.js";
import { HALF, badge, detailOf, shade, shortened, tile, wire } from "./shapes.js";
import { placeOf, zoom } from "./view.js";

/** @import { Icon, Item, Link, Problem } from "../types.js" */
/** @typedef {{link: Link, from: Icon, to: Icon, offset: number}} Wire */

/** Given routes are often all pairs, and more than this would hide the model. */
const MOST_ROUTES = 2000;

/** @type {Map<number, {element: SVGElement, look: string, place: string}>} */
const drawn = new Map();
/** @type {Wire[]} */
let wires = [];
/** @type {Map<string, Icon>} */
let named = new Map();

/**
 * @param {number} id
 * @returns {SVGElement | undefined}
 */
export const elementOf = (id) => drawn.get(id)?.element;

/**
 * @param {Icon} icon
 * @param {number | undefined} busy
 * @returns {SVGElement}
 */
function buildIcon(icon, busy) {
  const ring = HALF + 5;
  const element = svg("g", { class: `icon ${kindOf(icon)}` },
    svg("rect", { class: "ring", x: -ring, y: -ring, width: 2 * ring, height: 2 * ring, rx: 13 }),
    ...tile(kindOf(icon)),
    svg("text", { class: "name", y: HALF + 19 }, shortened(icon.name)),
    svg("text", { class: "detail", y: HALF + 33 }, busy === undefined ? detailOf(icon) : `${busy.toFixed(0)}% busy`));
  if (busy !== undefined) {
    element.classList.add("used");
    element.style.setProperty("--shade", shade(busy));
    element.style.setProperty("--on-shade", busy > 55 ? "#fff" : "#1c2530");
  }
  return element;
}

/**
 * @param {number | undefined} busy
 * @returns {SVGElement}
 */
function buildLink(busy) {
  const element = svg("g", { class: "link" }, svg("path", { class: "reach" }), svg("path", { class: "wire" }));
  // The palest shades would vanish as thin lines.
  if (busy !== undefined && busy > 15) element.style.setProperty("--shade", shade(busy));
  if (busy !== undefined) element.style.setProperty("--weight", String(1.5 + busy / 25));
  return element;
}

/**
 * @param {Item} item
 * @param {Problem[]} problems
 * @returns {void}
 */
function draw(item, problems) {
  const busy = state.use?.busy.get(item.name);
  const tip = [item.name, busy !== undefined && `${busy.toFixed(1)}% busy`, ...problems.map(({ message }) => message)];
  const look = JSON.stringify([tip, "position" in item && [kindOf(item), detailOf(item)]]);
  const old = drawn.get(item.id);
  if (old?.look === look) return;
  const element = "position" in item ? buildIcon(item, busy) : buildLink(busy);
  element.dataset.id = String(item.id);
  element.append(svg("title", {}, tip.filter(Boolean).join("\n")));
  if (problems.length > 0) {
    const mark = element.appendChild(badge(problems.some(({ severity }) => severity === "error") ? "error" : "warning"));
    mark.setAttribute("transform", `translate(${2 - HALF} ${2 - HALF})`);
  }
  if (old) old.element.replaceWith(element);
  else byId("position" in item ? "icons" : "links").append(element);
  drawn.set(item.id, { element, look, place: "" });
}

/**
 * The links that join two icons, set side by side where several join the same two.
 * @returns {Wire[]}
 */
function findWires() {
  /** @type {Map<string, Wire[]>} */
  const bundles = new Map();
  for (const link of state.model.links) {
    const [from, to] = link.ends ? [named.get(link.ends.from), named.get(link.ends.to)] : [];
    if (!from || !to || !isShown(from) || !isShown(to)) continue;
    const pair = `${Math.min(from.id, to.id)} ${Math.max(from.id, to.id)}`;
    bundles.set(pair, [...(bundles.get(pair) ?? []), { link, from, to, offset: 0 }]);
  }
  return [...bundles.values()].flatMap((bundle) => bundle.map((one, index) => {
    const aside = (index - (bundle.length - 1) / 2) * Math.min(11, 36 / bundle.length);
    return { ...one, offset: one.from.id < one.to.id ? aside : -aside };
  }));
}

/**
 * The element of `id`, if it is not yet at `place`.
 * @param {number} id
 * @param {string} place
 * @returns {SVGElement | undefined}
 */
function toMove(id, place) {
  const entry = drawn.get(id);
  if (!entry || entry.place === place) return undefined;
  entry.place = place;
  return entry.element;
}

/**
 * Draws one line for all the links or routes that join the same two icons or groups.
 * @param {"routes" | "trunks"} id
 * @param {{from: string, to: string}[]} pairs
 * @returns {void}
 */
function drawLines(id, pairs) {
  const endAt = (/** @type {Icon} */ icon) => {
    // Routes to every icon of an open group would hide them.
    const box = standInFor(icon, id === "routes" && !state.selection.has(icon.id));
    return box ? { x: box.x + box.width / 2, y: box.y } : placeOf(icon);
  };
  const lines = new Set(pairs.map((pair) => {
    const [from, to] = [named.get(pair.from), named.get(pair.to)];
    return from && to && (id === "routes" || !isShown(from) || !isShown(to)) ? wire(endAt(from), endAt(to), 0, false).path : "";
  }));
  const path = [...lines].slice(0, MOST_ROUTES).join("");
  if (byId(id).getAttribute("d") !== path) byId(id).setAttribute("d", path);
}

/**
 * Moves these icons, and whatever joins them, to where the model now has them.
 * @param {Icon[]} icons
 * @returns {void}
 */
export function follow(icons) {
  for (const icon of icons) {
    const { x, y } = placeOf(icon);
    const transform = `translate(${x} ${y})`;
    toMove(icon.id, transform)?.setAttribute("transform", transform);
  }
  const moved = new Set(icons);
  for (const { link, from, to, offset } of wires) {
    if (!moved.has(from) && !moved.has(to)) continue;
    const { path, middle } = wire(placeOf(from), placeOf(to), offset, link.duplex === "one_way");
    const element = toMove(link.id, path);
    element?.querySelectorAll(":scope > path").forEach((part) => part.setAttribute("d", path));
    element?.querySelector(".badge")?.setAttribute("transform", `translate(${middle.x} ${middle.y})`);
  }
  drawLines("routes", state.model.routes);
  drawLines("trunks", isGrouped() ? state.model.links.flatMap((link) => link.ends ?? []) : []);
}

/**
 * Takes these icons and their links to layers of their own, so that moving them does not have the
 * browser paint all the others again.
 * @param {Icon[]} icons
 * @returns {void}
 */
export function lift(icons) {
  const lifted = new Set(icons);
  const links = wires.filter(({ from, to }) => lifted.has(from) || lifted.has(to)).map(({ link }) => link);
  byId("lifted-icons").append(...icons.flatMap(({ id }) => elementOf(id) ?? []));
  byId("lifted-links").append(...links.flatMap(({ id }) => elementOf(id) ?? []));
}

/** @returns {void} */
export function putDown() {
  for (const layer of ["icons", "links"]) byId(layer).append(...byId(`lifted-${layer}`).children);
}

/**
 * A name goes above its icon if links would cross it below, and none would above.
 * @param {Icon[]} icons
 * @returns {void}
 */
function placeNames(icons) {
  const [crossedBelow, crossedAbove] = [new Set(), new Set()];
  for (const { from, to } of wires) {
    const [across, down] = [to.position.x - from.position.x, to.position.y - from.position.y];
    if (Math.abs(down) < 0.8 * Math.abs(across)) continue;
    crossedBelow.add(down > 0 ? from : to);
    crossedAbove.add(down > 0 ? to : from);
  }
  placeLabels(icons.flatMap((icon) => {
    const element = elementOf(icon.id);
    const prefersAbove = !isGrouped() && crossedBelow.has(icon) && !crossedAbove.has(icon);
    return element ? [{ element, at: placeOf(icon), prefersAbove }] : [];
  }));
}

/** @returns {void} */
function scaleLandmarks() {
  for (const { id } of landmarks()) elementOf(id)?.style.setProperty("--grow", String(Math.max(1, 0.9 / zoom())));
}

/** @returns {void} */
function markSelection() {
  const slaves = selected().flatMap((item) => ("master" in item && item.master?.slaves) || []);
  const slaveIds = new Set(slaves.map((name) => named.get(name)?.id));
  for (const [id, { element }] of drawn) {
    element.classList.toggle("selected", state.selection.has(id));
    element.classList.toggle("slave", slaveIds.has(id));
  }
}

/** @returns {void} */
function redraw() {
  named = new Map(iconsOf(state.model).map((icon) => [icon.name, icon]));
  const icons = iconsOf(state.model).filter(isShown);
  wires = findWires();
  const items = [...icons, ...wires.map(({ link }) => link)];
  const ids = new Set(items.map((item) => item.id));
  for (const [id, { element }] of drawn) {
    if (!ids.has(id) && drawn.delete(id)) element.remove();
  }
  for (const item of items) draw(item, state.problems.filter(({ id }) => id === item.id));
  follow(icons);
  placeNames(icons);
  for (const icon of icons) elementOf(icon.id)?.classList.toggle("landmark", landmarks().includes(icon));
  scaleLandmarks();
  markSelection();
  byId("welcome").hidden = named.size > 0;
  byId("legend").hidden = !state.use;
  byId("legend-name").textContent = `Busy with ${state.use?.policy}`;
}

/** @returns {void} */
export function startScene() {
  on(["model", "value", "document", "problems", "use", "groups"], redraw);
  on(["view"], scaleLandmarks);
  on(["selection"], () => {
    markSelection();
    if (isGrouped()) drawLines("routes", state.model.routes);
  });
}
