// The page's state, its history, and who to tell when it changes.

import { emptyModel, identified, itemsOf } from "./model.js";

/** @import { Item, Kind, Model, ModelFile, Policy, Problem, Refused, Session } from "./types.js" */

/**
 * "value" and "model" both say that the model changed. After "value", forms stay as they are.
 * @typedef {"model" | "value" | "document" | "file" | "text" | "selection" | "problems" | "refused" | "policies"
 *   | "use" | "tool" | "tab" | "view" | "groups"} Topic
 * @typedef {"move" | "select" | "link" | Kind} Tool
 */

const MOST_STEPS = 200;

export const state = {
  /** @type {Session} */
  session: { folder: "", file: null, formats: [], variables: [] },
  model: emptyModel(),
  /** @type {ModelFile | null} */
  file: null,
  /** @type {Set<number>} */
  selection: new Set(),
  /** @type {Problem[]} */
  problems: [],
  /** @type {Map<string, Refused>} By the key of the field. */
  refused: new Map(),
  /** @type {string | null} What is typed in "Edit as text", and not yet applied. */
  text: null,
  /** @type {Policy[]} */
  policies: [],
  /** @type {{policy: string, busy: Map<string, number>} | null} How busy each item was, in percent. */
  use: null,
  /** @type {Tool} */
  tool: "move",
};

const history = {
  /** @type {string[]} */
  past: [],
  /** @type {string[]} */
  future: [],
  present: JSON.stringify(state.model),
  saved: JSON.stringify(state.model),
  /** @type {unknown} */
  lastSource: null,
};

const topics = new EventTarget();

/**
 * @param {Topic[]} names
 * @param {() => void} listener
 * @returns {void}
 */
export function on(names, listener) {
  for (const name of names) topics.addEventListener(name, listener);
}

/**
 * @param {Topic} name
 * @returns {void}
 */
export function emit(name) {
  topics.dispatchEvent(new Event(name));
}

/**
 * @template {"problems" | "policies" | "use" | "tool" | "file" | "text"} Key
 * @param {Key} key
 * @param {typeof state[Key]} value
 * @returns {void}
 */
export function set(key, value) {
  state[key] = value;
  emit(key);
}

/**
 * @param {Iterable<number>} ids
 * @returns {void}
 */
export function select(ids) {
  state.selection = new Set(ids);
  history.lastSource = null;
  emit("selection");
}

/** @returns {Item[]} */
export const selected = () => itemsOf(state.model).filter((item) => state.selection.has(item.id));

/**
 * Records whatever has changed in `state.model` as one step to undo.
 * @param {unknown} [source] The field or key at work. Successive changes from one source make one step.
 * @returns {void}
 */
export function commit(source = null) {
  const now = JSON.stringify(state.model);
  if (now === history.present) return;
  if (source === null || source !== history.lastSource) history.past = [...history.past.slice(1 - MOST_STEPS), history.present];
  Object.assign(history, { present: now, future: [], lastSource: source });
  announce(source === null ? "model" : "value");
}

/**
 * @param {Topic} topic
 * @returns {void}
 */
function announce(topic) {
  const ids = new Set(itemsOf(state.model).map((item) => item.id));
  state.selection = new Set([...state.selection].filter((id) => ids.has(id)));
  for (const [key, { selection }] of state.refused) if (!selection.every((id) => ids.has(id))) state.refused.delete(key);
  emit(topic);
  emit("refused");
}

/**
 * @param {string[]} from
 * @param {string[]} to
 * @returns {void}
 */
function travel(from, to) {
  const step = from.pop();
  if (step === undefined) return;
  to.push(history.present);
  Object.assign(history, { present: step, lastSource: null });
  state.model = JSON.parse(step);
  announce("model");
}

/** @returns {void} */
export const undo = () => travel(history.past, history.future);
/** @returns {void} */
export const redo = () => travel(history.future, history.past);
/** @returns {boolean} */
export const canUndo = () => history.past.length > 0;
/** @returns {boolean} */
export const canRedo = () => history.future.length > 0;
/** @returns {boolean} */
export const isUnsaved = () => history.present !== history.saved;

/**
 * Starts on another model, with no history.
 * @param {Model} model
 * @param {ModelFile | null} file
 * @param {boolean} [unsaved]
 * @returns {void}
 */
export function begin(model, file, unsaved = false) {
  Object.assign(state, { model: identified(model), file, problems: [], refused: new Map(), text: null, use: null });
  const present = JSON.stringify(state.model);
  Object.assign(history, { past: [], future: [], present, saved: unsaved ? "" : present, lastSource: null });
  emit("document");
  emit("file");
  announce("model");
}

/**
 * @param {ModelFile} file
 * @param {Model} model What was written, which later edits may already have left behind.
 * @returns {void}
 */
export function markSaved(file, model) {
  history.saved = JSON.stringify(model);
  set("file", file);
}
