// What the pointer does on the canvas.

import { toast } from "../dialogs.js";
import { byId, counted } from "../dom.js";
import { addIcon, addLink } from "../edits.js";
import { iconsOf, itemsOf } from "../model.js";
import { commit, on, select, selected, set, state } from "../store.js";
import { showTab } from "../tabs.js";
import { isDragging, track } from "./drag.js";
import { isShown, pressGroup } from "./frames.js";
import { elementOf, follow, lift, putDown } from "./scene.js";
import { HALF } from "./shapes.js";
import { panBy, placeOf, pointOf, snapped, zoom } from "./view.js";

/** @import { Icon, Item, Kind, Point } from "../types.js" */
/** @import { Drag } from "./drag.js" */

/** @type {Icon | undefined} The icon that shows the handle for linking. */
let handled;

/**
 * @param {Point} point
 * @param {number} reach
 * @returns {Icon | undefined} The nearest icon within reach.
 */
function iconNear(point, reach) {
  let nearest;
  for (const icon of iconsOf(state.model).filter(isShown)) {
    const { x, y } = placeOf(icon);
    const distance = Math.hypot(x - point.x, y - point.y);
    if (distance <= reach) [nearest, reach] = [icon, distance];
  }
  return nearest;
}

/**
 * @param {Icon | undefined} icon
 * @returns {void}
 */
function showHandle(icon) {
  if (icon === handled) return;
  handled = icon;
  byId("handle").classList.toggle("shown", icon !== undefined);
  if (!icon) return;
  const { x, y } = placeOf(icon);
  byId("handle").setAttribute("transform", `translate(${x + HALF + 6} ${y}) scale(${Math.max(1, 0.8 / zoom())})`);
}

/**
 * @param {number[]} ids
 * @returns {void}
 */
export function choose(ids) {
  select(ids);
  if (ids.length > 0) showTab("settings");
}

/**
 * @param {Kind} kind
 * @param {Point} point In the scene.
 * @returns {void}
 */
export function place(kind, point) {
  const icon = addIcon(state.model, kind, snapped(point));
  commit();
  choose([icon.id]);
  byId("canvas").focus();
}

/**
 * @param {PointerEvent} start
 * @returns {Drag}
 */
function panning(start) {
  let last = start;
  return {
    move: (event) => {
      panBy(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
  };
}

/**
 * @param {PointerEvent} start
 * @param {Item} item
 * @returns {Drag}
 */
function moving(start, item) {
  const adds = start.shiftKey || start.ctrlKey || start.metaKey;
  const wasSelected = state.selection.has(item.id);
  if (!wasSelected) choose(adds ? [...state.selection, item.id] : [item.id]);
  const click = () => {
    if (wasSelected) choose(adds ? [...state.selection].filter((id) => id !== item.id) : [item.id]);
  };
  if (!("position" in item)) return { ...panning(start), click };

  const icons = selected().flatMap((other) => ("position" in other ? [other] : []));
  const origins = icons.map((icon) => icon.position);
  const [grip, anchor, origin] = [pointOf(start), placeOf(item), item.position];
  const shift = (/** @type {Point} */ to) => {
    icons.forEach((icon, index) => {
      icon.position = { x: origins[index].x + to.x - origin.x, y: origins[index].y + to.y - origin.y };
    });
    follow(icons);
  };
  let lifted = false;
  return {
    move: (event) => {
      const { x, y } = pointOf(event);
      if (!lifted) {
        lifted = true;
        showHandle(undefined);
        lift(icons);
        // This also spares the browser a search for what is under the pointer.
        byId("canvas").setPointerCapture(event.pointerId);
      }
      shift(snapped({ x: anchor.x + x - grip.x, y: anchor.y + y - grip.y }));
    },
    end: putDown,
    drop: () => commit(),
    cancel: () => shift(origin),
    click,
  };
}

/**
 * @param {Icon} from
 * @param {Icon} to
 * @returns {void}
 */
export function link(from, to) {
  const existing = state.model.links.find(({ ends, duplex }) =>
    (ends?.from === from.name && ends.to === to.name) || (ends?.from === to.name && ends.to === from.name && duplex !== "one_way"));
  if (existing) {
    choose([existing.id]);
    return toast("These two are already linked.");
  }
  const made = addLink(state.model, from.name, to.name);
  commit();
  choose([made.link.id]);
  for (const { master, slaves } of made.adoptions) {
    toast(`${master} now sends tasks to ${slaves.length === 1 ? slaves[0] : counted(slaves.length, "more slave")}.`);
  }
}

/**
 * @param {Icon} from
 * @returns {Drag}
 */
function linking(from) {
  /** @type {Icon | undefined} */
  let target;
  const aim = (/** @type {Icon | undefined} */ icon) => {
    if (target) elementOf(target.id)?.classList.remove("target");
    target = icon;
    if (target) elementOf(target.id)?.classList.add("target");
  };
  const under = (/** @type {PointerEvent} */ event) => {
    const icon = iconNear(pointOf(event), 2 * HALF);
    return icon === from ? undefined : icon;
  };
  const explain = () => toast("To make a link, drag to another icon.");
  return {
    move: (event) => {
      showHandle(undefined);
      aim(under(event));
      const [a, b] = [placeOf(from), target ? placeOf(target) : pointOf(event)];
      byId("band").setAttribute("d", `M${a.x} ${a.y} ${b.x} ${b.y}`);
    },
    end: () => {
      aim(undefined);
      byId("band").removeAttribute("d");
    },
    drop: (event) => {
      const to = under(event);
      return to ? link(from, to) : explain();
    },
    click: explain,
  };
}

/**
 * Selects the icons in a box, and the links between them.
 * @param {PointerEvent} start
 * @returns {Drag}
 */
function boxing(start) {
  const a = pointOf(start);
  const kept = start.shiftKey ? [...state.selection] : [];
  return {
    move: (event) => {
      const b = pointOf(event);
      byId("marquee").setAttribute("d", `M${a.x} ${a.y}H${b.x}V${b.y}H${a.x}z`);
    },
    end: () => byId("marquee").removeAttribute("d"),
    drop: (event) => {
      const b = pointOf(event);
      const inside = iconsOf(state.model).filter((icon) => {
        const { x, y } = placeOf(icon);
        return (x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0;
      });
      const names = new Set(inside.map((icon) => icon.name));
      const links = state.model.links.filter(({ ends }) => ends && names.has(ends.from) && names.has(ends.to));
      choose([...kept, ...[...inside, ...links].map((item) => item.id)]);
    },
    click: () => select(kept),
  };
}

/**
 * @param {PointerEvent} event
 * @returns {Drag}
 */
function gestureFor(event) {
  const target = event.target instanceof Element ? event.target : null;
  const id = Number(target?.closest("[data-id]")?.getAttribute("data-id"));
  const item = itemsOf(state.model).find((other) => other.id === id);
  const { tool } = state;
  if (event.button !== 0) return panning(event);
  if (handled && target?.closest("#handle")) return linking(handled);
  if (tool !== "move" && tool !== "select" && tool !== "link") {
    const click = () => {
      place(tool, pointOf(event));
      if (!event.shiftKey) set("tool", "move");
    };
    return { ...panning(event), click };
  }
  if (item) return tool === "link" && "position" in item ? linking(item) : moving(event, item);
  const group = target?.closest("#boxes [data-group]")?.getAttribute("data-group");
  if (group) return { ...(tool === "select" ? boxing : panning)(event), click: () => pressGroup(group, event.shiftKey || tool === "select") };
  return tool === "select" || event.shiftKey ? boxing(event) : { ...panning(event), click: () => select([]) };
}

/** @returns {void} */
export function startGestures() {
  const canvas = byId("canvas");
  canvas.addEventListener("pointerdown", (event) => {
    if (isDragging()) return;
    canvas.focus();
    getSelection()?.removeAllRanges();
    track(event, gestureFor(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (isDragging() || (event.target instanceof Element && event.target.closest("#handle"))) return;
    showHandle(state.tool === "move" && zoom() > 0.3 ? iconNear(pointOf(event), 2 * HALF) : undefined);
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  on(["model", "value", "document", "tool", "groups"], () => showHandle(undefined));
}
