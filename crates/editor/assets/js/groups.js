// Sorts the icons of a large model into sites and clusters, and lays those out as nested blocks.
//
// A site is a zone of a SimGrid platform, or a domain name. A cluster is a SimGrid cluster, or what
// hangs from one internet node, or what has the same name but for a number.

import { iconsOf, splitName } from "./model.js";

/** @import { Box, Icon, Model } from "./types.js" */
/**
 * @typedef {object} Group
 * @property {string} key Stays the same while the model is edited.
 * @property {string} label
 * @property {Icon[]} icons Those that are in none of its groups.
 * @property {Group[]} groups
 * @property {Icon[]} all
 */

/** A model with no more icons than this can be read as it is. */
const MOST_UNGROUPED = 150;
/** How many icons may stand beside the top groups, how many in any other group, and how many groups in one. */
const MOST = { top: 8, icons: 200, groups: 36 };
/** Past those numbers, they are split into runs of this length. */
const RUN = { icons: 60, groups: 16 };
const CELL = { width: 130, height: 100 };
/** The canvas is about this much wider than it is tall. */
const ASPECT = 1.5;

/**
 * @param {Model} model
 * @returns {Map<string, string>} For an icon that is linked to just one internet node, that node.
 */
function hubs({ internets, links }) {
  const junctions = new Set(internets.map(({ name }) => name));
  /** @type {Map<string, Set<string>>} */
  const near = new Map();
  for (const { from, to } of links.flatMap((link) => link.ends ?? [])) {
    for (const [icon, other] of [[from, to], [to, from]]) {
      if (junctions.has(other) && !junctions.has(icon)) near.set(icon, (near.get(icon) ?? new Set()).add(other));
    }
  }
  const single = [...near].flatMap(([icon, [hub, second]]) => (second === undefined ? [[icon, hub], [hub, hub]] : []));
  return new Map(/** @type {[string, string][]} */ (single));
}

/**
 * @template Value
 * @param {Value[]} values
 * @param {number} length
 * @returns {Value[][]}
 */
const runsOf = (values, length) =>
  Array.from({ length: Math.ceil(values.length / length) }, (_, index) => values.slice(index * length, (index + 1) * length));

/**
 * A group with few enough icons and groups directly in it to be taken in at a glance.
 * @param {string} key
 * @param {string} label
 * @param {Icon[]} icons
 * @param {Group[]} groups
 * @returns {Group}
 */
function groupOf(key, label, icons, groups) {
  const short = (/** @type {Icon} */ icon) => icon.name.split(".")[0];
  if (icons.length > MOST.icons) {
    const runs = runsOf(icons, RUN.icons).map((run, index) => groupOf(`${key}/${index}`, `${short(run[0])} – ${short(run[run.length - 1])}`, run, []));
    return groupOf(key, label, [], [...groups, ...runs]);
  }
  if (groups.length > MOST.groups) {
    const ends = (/** @type {Group[]} */ run) => `${run[0].label.split(" – ")[0]} – ${run[run.length - 1].label.split(" – ").at(-1)}`;
    return groupOf(key, label, icons, runsOf(groups, RUN.groups).map((run) => groupOf(`${run[0].key}+`, ends(run), [], run)));
  }
  return { key, label, icons, groups, all: [...icons, ...groups.flatMap((group) => group.all)] };
}

/**
 * @param {string} key
 * @param {Icon[]} icons
 * @param {((icon: Icon) => string)[]} levels What names an icon's group, at each level from the top.
 * @returns {[Icon[], Group[]]}
 */
function divide(key, icons, [level, ...lower]) {
  if (!level) return [icons, []];
  /** @type {Map<string, Icon[]>} */
  const parts = new Map();
  for (const icon of icons) {
    const name = level(icon);
    if (!parts.has(name)) parts.set(name, []);
    parts.get(name)?.push(icon);
  }
  const named = parts.size > 1 ? [...parts].filter(([name, part]) => name !== "" && part.length > 1) : [];
  const grouped = new Set(named.flatMap(([, part]) => part));
  const [rest, others] = divide(key, icons.filter((icon) => !grouped.has(icon)), lower);
  // Many files start the name of every zone with "AS_", after SimGrid's old word for one.
  const short = named.map(([name]) => name.replace(/^AS_(?=.)/, "").split(".")[0]);
  const labels = new Set(short).size === short.length ? short : named.map(([name]) => name);
  const groups = named.map(([name, part], index) => groupOf(`${key}/${name}`, labels[index], ...divide(`${key}/${name}`, part, lower)));
  return [rest, [...groups, ...others]];
}

/**
 * @param {Model} model
 * @returns {Group | null} The whole model as a group, or null if it is small.
 */
export function groupsOf(model) {
  const icons = iconsOf(model);
  if (icons.length <= MOST_UNGROUPED) return null;
  const masters = model.hosts.filter((host) => host.master);
  /** @type {Set<Icon>} */
  const top = new Set(masters.length <= MOST.top ? masters : []);
  const hubOf = hubs(model);
  const depth = Math.max(...icons.map(({ zones }) => zones?.length ?? 0));
  const [rest, groups] = divide("", icons.filter((icon) => !top.has(icon)), [
    ...Array.from({ length: depth }, (_, level) => (/** @type {Icon} */ { zones }) => zones?.slice(0, -1)[level] ?? ""),
    ({ name }) => splitName(name).domain.slice(1),
    ({ zones }) => zones?.at(-1) ?? "",
    ({ name }) => hubOf.get(name) ?? splitName(name).stem.replace(/[-_#]$/, ""),
  ]);
  if (top.size + rest.length <= MOST.top) return groupOf("", "", [...top, ...rest], groups);
  const others = groupOf("others", groups.length > 0 ? "Others" : "All", rest, []);
  return groupOf("", "", [...top], [...groups, ...(others.groups.length > 0 ? others.groups : [others])]);
}

/**
 * @param {Box[]} boxes At least one.
 * @returns {Box}
 */
export function around(boxes) {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.x + box.width)), Math.max(...boxes.map((box) => box.y + box.height))];
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * @param {Icon} icon
 * @returns {Box} With room for its name.
 */
export const cellOf = ({ position }) => ({ x: position.x - CELL.width / 2, y: position.y - 35, ...CELL });

/**
 * The frame of a group. Its margins grow with it, so that its title fits when it fills the canvas.
 * @param {Group} group
 * @returns {Box & {header: number}}
 */
export function frameOf(group) {
  const { x, y, width, height } = around([...group.icons.map(cellOf), ...group.groups.map(frameOf)]);
  const side = Math.max(width, height);
  const [margin, header] = [10 + 0.02 * side, 40 + 0.05 * side];
  return { x: x - margin, y: y - header, width: width + 2 * margin, height: height + header + margin, header };
}

/**
 * Packs a group's blocks in rows, the tallest first.
 * @param {Icon[]} icons
 * @param {Group[]} groups
 * @returns {void}
 */
function pack(icons, groups) {
  const columns = Math.ceil(Math.sqrt((icons.length * ASPECT * CELL.height) / CELL.width));
  icons.forEach((icon, index) => (icon.position = { x: (index % columns) * CELL.width, y: Math.floor(index / columns) * CELL.height }));
  for (const group of groups) pack(group.icons, group.groups);
  const blocks = groups.map((group) => ({ members: group.all, box: /** @type {Box} */ (frameOf(group)) }));
  if (icons.length > 0) blocks.push({ members: icons, box: around(icons.map(cellOf)) });
  blocks.sort((a, b) => b.box.height - a.box.height);
  const side = Math.sqrt(blocks.reduce((area, { box }) => area + box.width * box.height, 0));
  const gap = 20 + 0.02 * side;
  const rowsWithin = (/** @type {number} */ width) => {
    let [x, y, bottom] = [0, 0, 0];
    return blocks.map(({ box }) => {
      if (x > 0 && x + box.width > width) [x, y] = [0, bottom + gap];
      const placed = { ...box, x, y };
      [x, bottom] = [x + box.width + gap, Math.max(bottom, y + box.height)];
      return placed;
    });
  };
  const size = (/** @type {Box[]} */ boxes) => Math.max(around(boxes).width, ASPECT * around(boxes).height);
  const [best] = [1, 1.15, 1.3, 1.45, 1.6, 1.8, 2].map((factor) => rowsWithin(side * factor)).sort((a, b) => size(a) - size(b));
  blocks.forEach(({ members, box }, index) => {
    const [x, y] = [best[index].x - box.x, best[index].y - box.y].map((shift) => Math.round(shift / 10) * 10);
    for (const icon of members) icon.position = { x: icon.position.x + x, y: icon.position.y + y };
  });
}

/**
 * Lays out a large model: its masters in a row, above the blocks of its groups.
 * @param {Model} model
 * @returns {boolean} False if the model is small, and was left as it is.
 */
export function arrangeGroups(model) {
  const root = groupsOf(model);
  if (!root) return false;
  pack([], root.groups);
  const { x, y, width, height } = around(root.groups.map(frameOf));
  const snap = (/** @type {number} */ value) => Math.round(value / 10) * 10;
  root.icons.forEach((icon, index) => {
    icon.position = { x: snap(x + (width * (index + 0.5)) / root.icons.length), y: snap(y - 0.16 * Math.max(height, width / ASPECT)) };
  });
  return true;
}
