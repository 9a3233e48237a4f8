// What the pointer does on the canvas, for those who use the keyboard: placing, linking and finding.

import { ask, toast } from "../dialogs.js";
import { button, byId, counted, div, fill, html, paragraph } from "../dom.js";
import { iconsOf, itemsOf, kindOf } from "../model.js";
import { select, selected, state } from "../store.js";
import { uncover } from "./frames.js";
import { choose, link, place } from "./gestures.js";
import { isClear, middle, placeOf, pointOf, reveal } from "./view.js";

/** @import { Icon, Item, Kind } from "../types.js" */

/** The distance between icons that are placed one after another. */
const PITCH = 130;
const MOST_LISTED = 50;

/** @returns {Icon[]} */
export const selectedIcons = () => selected().flatMap((item) => ("position" in item ? [item] : []));

/** Brings the selection into view, out of any group that hides it. @returns {void} */
export function revealSelection() {
  const names = new Set(selected().flatMap((item) => ("ends" in item ? [item.ends?.from, item.ends?.to] : [item.name])));
  const icons = iconsOf(state.model).filter(({ name }) => names.has(name));
  uncover(icons);
  reveal(icons);
}

/**
 * Places an icon on the free spot that is nearest to the middle of the view.
 * @param {Kind} kind
 * @returns {void}
 */
export function placeInView(kind) {
  const centre = pointOf(middle());
  const others = iconsOf(state.model).map(placeOf);
  for (let ring = 0; ; ring++) {
    const steps = Array.from({ length: 2 * ring + 1 }, (_, index) => ring - index);
    const spot = steps.flatMap((down) => steps.map((across) => ({ across, down })))
      .filter(({ across, down }) => Math.max(Math.abs(across), Math.abs(down)) === ring)
      .sort((a, b) => Math.hypot(a.across, a.down) - Math.hypot(b.across, b.down))
      .map(({ across, down }) => ({ x: centre.x + across * PITCH, y: centre.y + down * PITCH }))
      .find((point) => isClear(point, others));
    if (!spot) continue;
    place(kind, spot);
    return revealSelection();
  }
}

/**
 * Asks for a name, and lists the items that have it in theirs.
 * @template {Item} Found
 * @param {string} title
 * @param {Found[]} items
 * @param {string[]} choices The first takes the best match, and "Select all" takes every match.
 * @returns {Promise<Found[]>}
 */
async function search(title, items, choices) {
  const input = html("input", { autofocus: true, spellcheck: false, autocomplete: "off", ariaLabel: "Name", placeholder: "Part of a name" });
  const [list, count] = [div("list"), html("p", { className: "muted", role: "status" })];
  let matches = items;
  const row = (/** @type {Found} */ item) => {
    const control = button(item.name, () => {
      matches = [item];
      input.form?.requestSubmit();
    });
    control.append(html("span", { className: "muted" }, ` ${"position" in item ? kindOf(item) : "link"}`));
    return control;
  };
  const filter = () => {
    const wanted = input.value.trim().toLowerCase();
    const rank = (/** @type {Found} */ { name }) => (name.toLowerCase() === wanted ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2);
    matches = items.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
    fill(list, ...matches.slice(0, MOST_LISTED).map(row), matches.length === 0 && paragraph("Nothing has such a name."));
    count.textContent = `${counted(matches.length, "name")}${matches.length > MOST_LISTED ? `, of which the first ${MOST_LISTED} are listed` : ""}.`;
  };
  input.oninput = filter;
  filter();
  const choice = await ask(title, [input, list, count], [...choices, "Cancel"], { accept: async () => matches.length > 0 });
  if (choice) byId("canvas").focus();
  return choice === "Select all" ? matches : matches.slice(0, choice ? 1 : 0);
}

/** @returns {Promise<void>} */
export async function find() {
  const found = await search("Find an icon or a link", itemsOf(state.model), ["Go to it", "Select all"]);
  if (found.length === 0) return;
  choose(found.map(({ id }) => id));
  if (found.length === 1) revealSelection();
}

/** Links the two selected icons, or asks what to link the one selected icon to. @returns {Promise<void>} */
export async function linkSelection() {
  const [from, ...others] = selectedIcons();
  if (!from || others.length > 1) return toast("To make a link, first select one icon, or two. The keys ] and [ step through them.");
  const [to] = others.length > 0 ? others : await search(`Link ${from.name} to`, iconsOf(state.model).filter((icon) => icon !== from), ["Link"]);
  if (to) link(from, to);
}

/**
 * Selects the next icon or link.
 * @param {1 | -1} by
 * @param {boolean} adds Whether those that are selected stay so.
 * @returns {void}
 */
export function selectNext(by, adds) {
  const items = itemsOf(state.model);
  const at = items.findIndex(({ id }) => id === [...state.selection].at(-1));
  const next = items.at((at < 0 && by < 0 ? by : at + by) % items.length);
  if (!next) return;
  select([...(adds ? [...state.selection].filter((id) => id !== next.id) : []), next.id]);
  revealSelection();
}
