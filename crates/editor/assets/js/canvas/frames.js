// Draws the groups of a large model. A closed group is one box, which stands for all its icons.

import { byId, counted, html, svg } from "../dom.js";
import { around, cellOf, frameOf, groupsOf } from "../groups.js";
import { emit, on, select, state } from "../store.js";
import { shade } from "./shapes.js";
import { fit, inScene, onScreen, show, zoom } from "./view.js";

/** @import { Box, Icon } from "../types.js" */
/** @import { Group } from "../groups.js" */

/** Below this zoom, the names of icons are too small to read. */
const READABLE = 0.7;

/** @type {Group | null} */
let root = null;
/** The keys of the closed groups. One that an edit has just made is open. @type {Set<string>} */
let closed = new Set();
/** Each icon's groups, from the outermost. @type {Map<Icon, Group[]>} */
let paths = new Map();
/** The groups that are drawn. @type {Map<Group, {box: Box & {header: number}, title: HTMLElement}>} */
let drawn = new Map();
/** Each title by its group's key, so that it keeps the focus. @type {Map<string, HTMLElement>} */
let titles = new Map();

/** @type {(group: Group) => Group[]} */
const within = (group) => group.groups.flatMap((inner) => [inner, ...within(inner)]);

/** @type {(icons: Icon[]) => number} */
const hostsIn = (icons) => icons.reduce((sum, icon) => sum + ("nodes" in icon ? icon.nodes : Number("power" in icon)), 0);

/** @returns {boolean} */
export const isGrouped = () => root !== null;

/**
 * @param {Icon} icon
 * @returns {Group | undefined} The closed group that hides it.
 */
const hiderOf = (icon) => paths.get(icon)?.find(({ key }) => closed.has(key));

/** @type {(icon: Icon) => boolean} */
export const isShown = (icon) => !hiderOf(icon);

/** @returns {Icon[]} The icons beside the top groups, which keep their size from afar. */
export const landmarks = () => root?.icons ?? [];

/**
 * @param {Icon} icon
 * @param {boolean} outermost Whether to give its top group, even if that is open.
 * @returns {Box | undefined} In the scene: the box that a line to this icon ends at.
 */
export function standInFor(icon, outermost) {
  const group = outermost ? paths.get(icon)?.[0] : hiderOf(icon);
  return group && drawn.get(group)?.box;
}

/**
 * Whether each group's icons lie together. They may not, if someone has placed them by hand.
 * @param {Group} group
 * @returns {boolean}
 */
function isTidy({ groups }) {
  const boxes = groups.map(frameOf);
  /** @type {(a: Box, b: Box) => boolean} */
  const holdsMiddle = (a, b) => Math.abs(2 * (b.x - a.x) + b.width - a.width) < a.width && Math.abs(2 * (b.y - a.y) + b.height - a.height) < a.height;
  return boxes.every((a) => boxes.every((b) => a === b || !holdsMiddle(a, b))) && groups.every(isTidy);
}

/** Brings the whole model into view. @returns {void} */
export function fitAll() {
  if (root) show(inScene(around([...root.groups.map(frameOf), ...root.icons.map(cellOf)])));
  else fit();
}

/**
 * Opens a group and fills the canvas with it, or closes it and shows what is around it.
 * @param {Group} group
 * @returns {void}
 */
function toggle(group) {
  const opens = closed.delete(group.key);
  if (!opens) for (const { key } of [group, ...within(group)]) closed.add(key);
  const path = paths.get(group.all[0]) ?? [];
  const target = opens ? group : path[path.indexOf(group) - 1];
  redraw();
  if (target) show(inScene(frameOf(target)), target.groups.length === 0 ? READABLE : 0);
  else fitAll();
}

/**
 * @param {string} key
 * @param {boolean} selects Whether to select its icons in place of opening or closing it.
 * @returns {void}
 */
export function pressGroup(key, selects) {
  const group = [...drawn.keys()].find((other) => other.key === key);
  if (group && selects) select(group.all.map(({ id }) => id));
  else if (group) toggle(group);
}

/**
 * @param {boolean} open
 * @returns {void}
 */
export function setAllOpen(open) {
  closed = new Set(root && !open ? within(root).map(({ key }) => key) : []);
  redraw();
  fitAll();
}

/**
 * Opens the groups that hide these icons, and comes near enough to read their names.
 * @param {Icon[]} icons
 * @returns {void}
 */
export function uncover(icons) {
  const grouped = icons.filter((icon) => paths.get(icon)?.length);
  const opened = grouped.flatMap((icon) => paths.get(icon) ?? []).filter(({ key }) => closed.delete(key));
  if (opened.length > 0) redraw();
  if (grouped.length > 0 && zoom() < READABLE) show(inScene(around(grouped.map(cellOf))));
}

/**
 * @param {Group} group
 * @param {boolean} isOpen
 * @returns {{rect: SVGElement, title: HTMLElement, box: Box & {header: number}}}
 */
function draw(group, isOpen) {
  const frame = frameOf(group);
  const box = { ...inScene(frame), header: frame.header };
  const { x, y, width, height } = box;
  const rect = svg("rect", { x, y, width, height, rx: frame.header / 5, "data-group": group.key });
  const ids = new Set(group.all.map(({ id }) => id));
  const problems = state.problems.filter(({ id }) => ids.has(id ?? 0)).length;
  const used = group.all.filter(({ name }) => state.use?.busy.has(name));
  const load = used.reduce((sum, icon) => sum + hostsIn([icon]) * (state.use?.busy.get(icon.name) ?? 0), 0);
  const busy = used.length > 0 ? load / hostsIn(used) : undefined;
  if (busy !== undefined && !isOpen) rect.style.setProperty("--shade", shade(busy));
  rect.classList.toggle("selected", !isOpen && group.all.some(({ id }) => state.selection.has(id)));

  const details = [counted(hostsIn(group.all), "host"), busy !== undefined && `${busy.toFixed(0)}% busy`, problems > 0 && counted(problems, "problem")];
  const title = titles.get(group.key) ?? html("button", { type: "button", onclick: ({ shiftKey }) => pressGroup(group.key, shiftKey) });
  title.ariaExpanded = String(isOpen);
  title.title = `${group.label}: click to ${isOpen ? "close" : "open"} it, or Shift+click to select its icons`;
  title.classList.toggle("faulty", problems > 0);
  title.replaceChildren(html("b", {}, group.label), ...details.flatMap((detail) => (detail ? [html("span", {}, ` ${detail}`)] : [])));
  return { rect, title, box };
}

/** Titles keep their size at any zoom, and stay in the part of their group that is in view. @returns {void} */
function placeTitles() {
  const stage = byId("stage").getBoundingClientRect();
  for (const [{ key }, { box, title }] of drawn) {
    const { x, y, width, height } = onScreen(box);
    const [left, right, top, bottom] = [Math.max(x, 0), Math.min(x + width, stage.width), Math.max(y, 0), Math.min(y + height, stage.height)];
    const isOpen = !closed.has(key);
    const room = isOpen ? Math.min(y + box.header * zoom(), stage.height) - top : bottom - top;
    // A title that is out of sight can still be reached with Tab, which brings it into view.
    title.classList.toggle("unseen", right - left < 30 || room < 17);
    title.classList.toggle("cramped", !isOpen && room < 52);
    Object.assign(title.style, { left: `${isOpen ? left : (left + right) / 2}px`, top: `${top + room / 2}px`, maxWidth: `${Math.max(0, right - left - 4)}px` });
  }
}

/** @returns {void} */
function drawGroups() {
  /** @type {(group: Group) => Group[]} */
  const shown = ({ groups }) => groups.flatMap((group) => [group, ...(closed.has(group.key) ? [] : shown(group))]);
  const parts = (root ? shown(root) : []).map((group) => ({ group, ...draw(group, !closed.has(group.key)) }));
  byId("frames").replaceChildren(...parts.filter(({ group }) => !closed.has(group.key)).map(({ rect }) => rect));
  byId("boxes").replaceChildren(...parts.filter(({ group }) => closed.has(group.key)).map(({ rect }) => rect));
  const previous = titles;
  titles = new Map(parts.map(({ group, title }) => [group.key, title]));
  for (const [key, title] of previous) if (!titles.has(key)) title.remove();
  // Moving a title that is already in its place would take the focus from it.
  parts.forEach(({ title }, index) => {
    const there = byId("titles").children[index];
    if (there !== title) byId("titles").insertBefore(title, there ?? null);
  });
  drawn = new Map(parts.map(({ group, box, title }) => [group, { box, title }]));
  byId("group-tools").hidden = !root;
  placeTitles();
}

/** @returns {void} */
function redraw() {
  drawGroups();
  emit("groups");
}

/** @returns {void} */
function regroup() {
  paths = new Map();
  for (const group of root ? within(root) : []) for (const icon of group.all) paths.set(icon, [...(paths.get(icon) ?? []), group]);
  drawGroups();
}

/** @returns {void} */
export function startFrames() {
  on(["document"], () => {
    root = groupsOf(state.model);
    if (root && !isTidy(root)) root = null;
    closed = new Set(root ? within(root).map(({ key }) => key) : []);
    if (root?.groups.length === 1) closed.delete(root.groups[0].key);
    regroup();
    fitAll();
  });
  on(["model", "value"], () => {
    root &&= groupsOf(state.model);
    regroup();
  });
  on(["problems", "use", "selection"], drawGroups);
  on(["view"], placeTitles);
  byId("titles").addEventListener("focusin", ({ target }) => {
    const entry = [...drawn.values()].find(({ title }) => title === target && title.classList.contains("unseen"));
    if (entry) show(entry.box);
  });
}
