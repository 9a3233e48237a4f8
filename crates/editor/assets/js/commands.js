// What the buttons and the keys do.

import { call } from "./api.js";
import { fit, reveal, step, zoomBy } from "./canvas/view.js";
import { ask, attempt, toast } from "./dialogs.js";
import { byId, counted, facts, paragraph } from "./dom.js";
import { paste, remove } from "./edits.js";
import { exampleModel } from "./example.js";
import { editText, open, save, saveAs, startNew } from "./files.js";
import { emptyModel, iconsOf, itemsOf } from "./model.js";
import { simulate } from "./panels/results.js";
import { canRedo, canUndo, commit, emit, on, redo, select, selected, set, state, undo } from "./store.js";
import { showTab } from "./tabs.js";

/** @import { Model, Point } from "./types.js" */
/**
 * @typedef {object} Command
 * @property {() => unknown} run
 * @property {string[]} [keys]
 * @property {string} [help] What the list of keys calls it.
 * @property {() => boolean} [enabled]
 * @property {boolean} [inFields] Whether its keys also work while a field has the focus.
 */

/** @type {{source: Model, ids: Set<number>, pastes: number} | null} */
let clipboard = null;

const hasSelection = () => state.selection.size > 0;
const hasIcons = () => selected().some((item) => "position" in item);
const copied = () => ({ source: structuredClone(state.model), ids: new Set(state.selection), pastes: 0 });

/**
 * @param {typeof clipboard} copy
 * @returns {void}
 */
function pasteCopy(copy) {
  if (!copy) return;
  const xs = iconsOf(copy.source).filter((icon) => copy.ids.has(icon.id)).map((icon) => icon.position.x);
  const x = ++copy.pastes * (Math.max(...xs) - Math.min(...xs) + 10 * step());
  const ids = paste(state.model, copy.source, copy.ids, { x, y: 0 });
  commit();
  select(ids);
  reveal(selected());
}

/** @returns {void} */
function deleteSelection() {
  remove(state.model, state.selection);
  commit();
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {void}
 */
function nudge(x, y) {
  for (const item of selected()) {
    if ("position" in item) item.position = { x: item.position.x + x * step(), y: item.position.y + y * step() };
  }
  commit(nudge);
}

/** @returns {Promise<void>} */
async function arrange() {
  const icons = iconsOf(state.model);
  /** @type {Point[]} */
  const positions = await call("layout", { model: { ...state.model, load: null } });
  icons.forEach((icon, index) => (icon.position = positions[index]));
  commit();
  emit("document");
}

/**
 * Selects the next icon or link, for those who use no pointer.
 * @param {number} by
 * @returns {void}
 */
function selectNext(by) {
  const items = itemsOf(state.model);
  const next = items.at((items.findIndex((item) => state.selection.has(item.id)) + by) % items.length);
  select(next ? [next.id] : []);
  reveal(selected());
}

/** @returns {Promise<string>} */
function help() {
  /** @type {[string, string][]} */
  const rows = [
    ["Place an icon", "Drag it from the palette"],
    ["Link two icons", "Drag an icon's arrow to the other"],
    ["Select several", "Shift+click, or Shift+drag a box"],
    ["Pan and zoom", "Drag the background; scroll"],
    ["Move the selection", "Drag, or the arrow keys"],
    ["Tools", "V, B, L; icons H, M, C, I"],
  ];
  for (const command of Object.values(commands)) if (command.help) rows.push([command.help, command.keys?.[0] ?? ""]);
  return ask("Pointer and keys", [facts(rows), paragraph("On a Mac, use ⌘ for Ctrl.")], ["Close"]);
}

/** @type {Record<string, Command>} */
const commands = {
  new: { run: () => startNew(emptyModel()) },
  example: { run: () => startNew(exampleModel()) },
  open: { run: open, keys: ["Ctrl+O"], help: "Open", inFields: true },
  save: { run: save, keys: ["Ctrl+S"], help: "Save", inFields: true },
  saveAs: { run: saveAs, keys: ["Ctrl+Shift+S"], help: "Save as", inFields: true },
  simulate: { run: simulate, keys: ["Ctrl+Enter"], help: "Simulate", inFields: true },
  undo: { run: undo, keys: ["Ctrl+Z"], help: "Undo", enabled: canUndo },
  redo: { run: redo, keys: ["Ctrl+Shift+Z", "Ctrl+Y"], help: "Redo", enabled: canRedo },
  duplicate: { run: () => pasteCopy(copied()), keys: ["Ctrl+D"], help: "Duplicate, with links", enabled: hasIcons, inFields: true },
  copy: {
    run: () => {
      clipboard = copied();
      toast(`Copied ${counted(selected().filter((item) => "position" in item).length, "icon")}.`);
    },
    keys: ["Ctrl+C"],
    help: "Copy",
    enabled: () => hasIcons() && !getSelection()?.toString(),
  },
  cut: {
    run: () => {
      clipboard = { ...copied(), pastes: -1 };
      deleteSelection();
    },
    keys: ["Ctrl+X"],
    help: "Cut",
    enabled: hasIcons,
  },
  paste: { run: () => pasteCopy(clipboard), keys: ["Ctrl+V"], help: "Paste" },
  delete: { run: deleteSelection, keys: ["Delete", "Backspace"], help: "Delete", enabled: hasSelection },
  selectAll: { run: () => select(itemsOf(state.model).map((item) => item.id)), keys: ["Ctrl+A"], help: "Select all" },
  next: { run: () => selectNext(1), keys: ["]"], help: "Select the next" },
  previous: { run: () => selectNext(-1), keys: ["["] },
  rename: {
    run: () => {
      showTab("settings");
      byId("settings").querySelector("input")?.select();
    },
    keys: ["F2"],
    help: "Rename",
    enabled: hasSelection,
  },
  escape: { run: () => (state.tool === "move" ? select([]) : set("tool", "move")), keys: ["Escape"] },
  left: { run: () => nudge(-1, 0), keys: ["ArrowLeft"], enabled: hasIcons },
  right: { run: () => nudge(1, 0), keys: ["ArrowRight"], enabled: hasIcons },
  up: { run: () => nudge(0, -1), keys: ["ArrowUp"], enabled: hasIcons },
  down: { run: () => nudge(0, 1), keys: ["ArrowDown"], enabled: hasIcons },
  zoomIn: { run: () => zoomBy(1.25), keys: ["+", "="] },
  zoomOut: { run: () => zoomBy(0.8), keys: ["-"] },
  fit: { run: fit, keys: ["F"], help: "Fit the model in view" },
  arrange: { run: arrange },
  editText: { run: editText },
  help: { run: help, keys: ["?"] },
};

/**
 * @param {KeyboardEvent} event
 * @returns {string} Such as "Ctrl+Shift+Z", or "" while a dialog is open.
 */
export function chordOf(event) {
  if (event.altKey || document.querySelector("dialog")) return "";
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  return event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export const isInField = ({ target }) => target instanceof Element && target.matches("input:not([type]), textarea, select");

/** @returns {void} */
export function startCommands() {
  for (const control of document.querySelectorAll("button")) {
    const command = commands[control.dataset.command ?? ""];
    if (!command) continue;
    control.onclick = () => attempt(command.run);
    control.title = command.keys?.[0] ?? "";
    const { enabled } = command;
    if (enabled) on(["model", "typing", "selection"], () => (control.disabled = !enabled()));
  }
  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const command = Object.values(commands).find(({ keys }) => keys?.includes(chord));
    if (chord === "Escape" && isInField(event)) return byId("canvas").focus();
    if (!command || (isInField(event) && !command.inFields) || command.enabled?.() === false) return;
    event.preventDefault();
    void attempt(command.run);
  });
}
