// What the buttons and the keys do.

import { call } from "./api.js";
import { fitAll, isGrouped, setAllOpen } from "./canvas/frames.js";
import { find, linkSelection, placeInView, revealSelection, selectNext, selectedIcons } from "./canvas/keyboard.js";
import { isClear, panBy, placeOf, step, zoom, zoomBy } from "./canvas/view.js";
import { ask, attempt, oneAtATime, toast } from "./dialogs.js";
import { byId, counted, facts, paragraph } from "./dom.js";
import { remove } from "./edits.js";
import { exampleModel } from "./example.js";
import { editText, open, restoreAnother, save, saveAs, startNew } from "./files.js";
import { arrangeGroups } from "./groups.js";
import { emptyModel, iconsOf, itemsOf } from "./model.js";
import { submitFocused } from "./panels/fields.js";
import { simulate } from "./panels/results.js";
import { paste } from "./paste.js";
import { canRedo, canUndo, commit, emit, on, redo, select, set, state, undo } from "./store.js";
import { showTab } from "./tabs.js";

/** @import { Model, Point } from "./types.js" */
/**
 * @typedef {object} Command
 * @property {() => unknown} run
 * @property {string[]} [keys]
 * @property {string} [help] What the list of keys calls it.
 * @property {() => boolean} [enabled]
 * @property {"panels" | "fields"} [alsoIn] Its keys work on the canvas and in the toolbars. This
 *   adds the panels, or the panels with their text fields.
 */

/** @type {{source: Model, ids: Set<number>, wasCut?: boolean} | null} */
let clipboard = null;

const hasSelection = () => state.selection.size > 0;
const hasIcons = () => selectedIcons().length > 0;
const copied = () => ({ source: structuredClone(state.model), ids: new Set(state.selection) });
const fileAction = oneAtATime();

/**
 * What was cut comes back in its place. Copies go to the first free place on its right.
 * @param {typeof clipboard} copy
 * @returns {void}
 */
function pasteCopy(copy) {
  if (!copy) return;
  const icons = iconsOf(copy.source).filter((icon) => copy.ids.has(icon.id));
  const others = iconsOf(state.model).map(placeOf);
  const fits = (/** @type {number} */ shift) =>
    icons.every((icon) => isClear(placeOf({ ...icon, position: { ...icon.position, x: icon.position.x + shift } }), others));
  const comesBack = copy.wasCut && !itemsOf(state.model).some(({ id }) => copy.ids.has(id));
  const xs = icons.map(({ position }) => position.x);
  let x = 0;
  while (!comesBack && !fits(x)) x += Math.max(...xs) - Math.min(...xs) + 12 * step();
  const ids = paste(state.model, copy.source, copy.ids, { x, y: 0 });
  commit();
  select(ids);
  revealSelection();
}

/**
 * @param {string} verb
 * @param {string} remedy
 * @returns {void}
 */
function removeSelection(verb, remedy) {
  const others = remove(state.model, state.selection).filter(([count]) => count > 0).map(([count, noun]) => counted(count, noun));
  commit();
  if (others.length > 0) toast(`This also ${verb} ${new Intl.ListFormat("en-GB").format(others)}. ${remedy}`);
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {void}
 */
function nudge(x, y) {
  if (!hasIcons()) return panBy(-60 * x, -60 * y);
  const distance = step() * Math.max(1, Math.round(1 / zoom()));
  for (const icon of selectedIcons()) icon.position = { x: icon.position.x + x * distance, y: icon.position.y + y * distance };
  commit(nudge);
}

/** @returns {Promise<void>} */
async function arrange() {
  if (!arrangeGroups(state.model)) {
    const icons = iconsOf(state.model);
    /** @type {Point[]} */
    const positions = await call("layout", { model: { ...state.model, load: null } });
    icons.forEach((icon, index) => (icon.position = positions[index]));
  }
  commit();
  emit("document");
}

/** @returns {void} */
function focusSettings() {
  showTab("settings");
  byId("settings").querySelector("input")?.select();
}

/** Does on the canvas what a click would do with the present tool. @returns {unknown} */
function useTool() {
  const { tool } = state;
  if (tool === "move" || tool === "select") return focusSettings();
  set("tool", "move");
  return tool === "link" ? linkSelection() : placeInView(tool);
}

/** @returns {Promise<string>} */
function help() {
  /** @type {[string, string][]} */
  const rows = [
    ["Place an icon", "Drag it from the palette; or M, H, C or I, then Enter"],
    ["Link two icons", "Drag an icon's arrow to the other"],
    ["Select several", "Shift+click, or Shift+drag a box"],
    ["Pan and zoom", "Drag the background, or the arrow keys; scroll, or + and -"],
    ["Move the selection", "Drag, or the arrow keys"],
    ["Tools to move, link and select", "V, L, B"],
  ];
  for (const command of Object.values(commands)) if (command.help) rows.push([command.help, command.keys?.[0] ?? ""]);
  return ask("Pointer and keys", [facts(rows), paragraph("On a Mac, use ⌘ for Ctrl.")], ["Close"]);
}

/** @type {Record<string, Command>} */
const commands = {
  new: { run: () => fileAction(() => startNew(emptyModel())) },
  example: { run: () => fileAction(() => startNew(exampleModel())) },
  drafts: { run: () => fileAction(restoreAnother) },
  open: { run: () => fileAction(open), keys: ["Ctrl+O"], help: "Open", alsoIn: "fields" },
  save: { run: () => fileAction(save), keys: ["Ctrl+S"], help: "Save", alsoIn: "fields" },
  saveAs: { run: () => fileAction(saveAs), keys: ["Ctrl+Shift+S"], help: "Save as", alsoIn: "fields" },
  simulate: { run: simulate, keys: ["Ctrl+Enter"], help: "Simulate", alsoIn: "fields" },
  undo: { run: undo, keys: ["Ctrl+Z"], help: "Undo", enabled: canUndo, alsoIn: "panels" },
  redo: { run: redo, keys: ["Ctrl+Shift+Z", "Ctrl+Y"], help: "Redo", enabled: canRedo, alsoIn: "panels" },
  duplicate: { run: () => pasteCopy(copied()), keys: ["Ctrl+D"], help: "Duplicate, with links", enabled: hasIcons, alsoIn: "fields" },
  copy: {
    run: () => {
      clipboard = copied();
      toast(`Copied ${counted(selectedIcons().length, "icon")}.`);
    },
    keys: ["Ctrl+C"],
    help: "Copy",
    enabled: () => hasIcons() && !getSelection()?.toString(),
  },
  cut: {
    run: () => {
      clipboard = { ...copied(), wasCut: true };
      removeSelection("cut", "Pasting brings everything back.");
    },
    keys: ["Ctrl+X"],
    help: "Cut",
    enabled: hasSelection,
  },
  paste: { run: () => pasteCopy(clipboard), keys: ["Ctrl+V"], help: "Paste" },
  delete: { run: () => removeSelection("deleted", "Undo brings everything back."), keys: ["Delete", "Backspace"], help: "Delete", enabled: hasSelection },
  selectAll: { run: () => select(itemsOf(state.model).map((item) => item.id)), keys: ["Ctrl+A"], help: "Select all" },
  next: { run: () => selectNext(1, false), keys: ["]"], help: "Select the next" },
  previous: { run: () => selectNext(-1, false), keys: ["["] },
  addNext: { run: () => selectNext(1, true), keys: ["}"], help: "Select the next too" },
  addPrevious: { run: () => selectNext(-1, true), keys: ["{"] },
  find: { run: find, keys: ["Ctrl+F", "/"], help: "Find by name", alsoIn: "panels" },
  link: { run: linkSelection, keys: ["K"], help: "Link the selected icon" },
  useTool: { run: useTool, keys: ["Enter"], enabled: () => document.activeElement === byId("canvas") },
  rename: { run: focusSettings, keys: ["F2"], help: "Rename; Escape leads back", enabled: hasSelection },
  escape: { run: () => (state.tool === "move" ? select([]) : set("tool", "move")), keys: ["Escape"] },
  left: { run: () => nudge(-1, 0), keys: ["ArrowLeft"] },
  right: { run: () => nudge(1, 0), keys: ["ArrowRight"] },
  up: { run: () => nudge(0, -1), keys: ["ArrowUp"] },
  down: { run: () => nudge(0, 1), keys: ["ArrowDown"] },
  zoomIn: { run: () => zoomBy(1.25), keys: ["+", "="] },
  zoomOut: { run: () => zoomBy(0.8), keys: ["-"] },
  fit: { run: fitAll, keys: ["F"], help: "Fit the model in view" },
  arrange: { run: arrange },
  expand: { run: () => setAllOpen(true), enabled: isGrouped },
  collapse: { run: () => setAllOpen(false), enabled: isGrouped },
  editText: { run: editText },
  help: { run: help, keys: ["?"], alsoIn: "panels" },
};

/**
 * @param {KeyboardEvent} event
 * @returns {string} Such as "Ctrl+Shift+Z", or "" while a dialog is open.
 */
export function chordOf(event) {
  // On many keyboards, brackets are typed with AltGr, which some systems report as Ctrl and Alt.
  if (event.getModifierState("AltGraph") && !document.querySelector("dialog")) return event.key;
  if (event.altKey || document.querySelector("dialog")) return "";
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  return event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

/**
 * Whether a key was pressed where a command may take it.
 * @param {KeyboardEvent} event
 * @param {Command["alsoIn"]} [alsoIn]
 * @returns {boolean}
 */
export function isMeant({ target }, alsoIn) {
  if (alsoIn === "fields" || !(target instanceof Element)) return true;
  return !target.closest(alsoIn === "panels" ? "input:not([type]), textarea" : "#side, #bottom");
}

/** @returns {void} */
export function startCommands() {
  for (const control of document.querySelectorAll("button")) {
    const command = commands[control.dataset.command ?? ""];
    if (!command) continue;
    const { run, keys, enabled } = command;
    control.onclick = () => enabled?.() === false || attempt(run);
    control.title = keys?.[0] ?? "";
    // A button with the `disabled` attribute would drop the focus.
    if (enabled) on(["model", "value", "selection", "document"], () => (control.ariaDisabled = String(!enabled())));
  }
  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const command = Object.values(commands).find(({ keys }) => keys?.includes(chord));
    if (chord === "Escape" && !isMeant(event)) return byId("canvas").focus();
    if (!command || !isMeant(event, command.alsoIn) || command.enabled?.() === false) return;
    event.preventDefault();
    submitFocused();
    void attempt(command.run);
  });
}
