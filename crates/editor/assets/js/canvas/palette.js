// The tools and the icons to place.

import { chordOf, isMeant } from "../commands.js";
import { byId, html, svg } from "../dom.js";
import { on, set, state } from "../store.js";
import { track } from "./drag.js";
import { place } from "./gestures.js";
import { linkSelection, placeInView } from "./keyboard.js";
import { tile } from "./shapes.js";
import { pointOf } from "./view.js";

/** @import { Kind } from "../types.js" */
/** @import { Tool } from "../store.js" */

const PLACING = "Click or press Enter to place it. Hold Shift to click several.";

/** @type {{tool: Tool, kind?: Kind, label: string, key: string, about: string, hint: string}[]} */
const ENTRIES = [
  { tool: "master", kind: "master", label: "Master", key: "M", about: "A host that hands out tasks", hint: PLACING },
  { tool: "host", kind: "host", label: "Host", key: "H", about: "A machine that runs tasks", hint: PLACING },
  { tool: "cluster", kind: "cluster", label: "Cluster", key: "C", about: "Equal nodes behind a switch", hint: PLACING },
  { tool: "internet", kind: "internet", label: "Internet", key: "I", about: "A junction for links", hint: PLACING },
  { tool: "move", label: "Move", key: "V", about: "Select, move and pan", hint: "Drag an icon's arrow to link it. Drag the background to pan; scroll to zoom." },
  { tool: "link", label: "Link", key: "L", about: "Join two icons", hint: "Drag from one icon to another, or press Enter to link the selected one. Escape ends linking." },
  { tool: "select", label: "Select", key: "B", about: "Select with a box", hint: "Drag a box around icons. Escape goes back to moving." },
];

/**
 * @param {Tool} tool
 * @param {string} className
 * @param {number} size
 * @returns {SVGElement}
 */
function picture(tool, className, size) {
  return svg("svg", { class: className, viewBox: "-24 -24 48 48", width: size, height: size }, ...tile(tool));
}

/**
 * @param {PointerEvent} start
 * @param {Kind} kind
 * @returns {void}
 */
function carry(start, kind) {
  const ghost = picture(kind, `ghost ${kind}`, 48);
  track(start, {
    move: ({ clientX, clientY }) => {
      Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
      if (!ghost.isConnected) document.body.append(ghost);
    },
    end: () => ghost.remove(),
    drop: (event) => {
      if (!document.elementFromPoint(event.clientX, event.clientY)?.closest("#stage")) return;
      place(kind, pointOf(event));
      set("tool", "move");
    },
  });
}

/** @returns {void} */
export function startPalette() {
  for (const { tool, kind, label, key, about, hint } of ENTRIES) {
    const control = html("button", { title: `${about} (${key})` }, picture(tool, kind ?? "tool", kind ? 42 : 34), label);
    // A click from the keyboard has no pointer to go on with.
    control.onclick = ({ detail }) => {
      if (detail === 0 && kind) placeInView(kind);
      else if (detail === 0 && tool === "link") void linkSelection();
      else set("tool", tool);
    };
    control.onpointerdown = (event) => kind && event.button === 0 && carry(event, kind);
    byId("palette").append(...(tool === "move" ? [html("hr")] : []), control);
    on(["tool"], () => {
      control.ariaPressed = String(state.tool === tool);
      if (state.tool !== tool) return;
      byId("hint").textContent = hint;
      byId("canvas").dataset.tool = tool;
    });
  }
  addEventListener("keydown", (event) => {
    const entry = ENTRIES.find(({ key }) => key === chordOf(event));
    if (entry && isMeant(event)) {
      set("tool", entry.tool);
      byId("canvas").focus();
    }
  });
  set("tool", "move");
}
