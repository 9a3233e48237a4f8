// The tasks to run: random, per master, or from a trace.

import { attempt } from "../dialogs.js";
import { button, byId, div, html, paragraph } from "../dom.js";
import { DEFAULT_OWNER, defaultTasks, mastersOf } from "../model.js";
import { readNumber } from "../numbers.js";
import { folderOf, pickFile, relativeTo } from "../picker.js";
import { commit, on, state } from "../store.js";
import { choiceField, fillForm, nameField, numberField, textField, tickField } from "./fields.js";
import { isAboutLoad, problemList } from "./problems.js";

/** @import { Load, MachineLoad, Tasks, TraceLoad } from "../types.js" */
/** @import { Child } from "../dom.js" */
/** @import { Change } from "./fields.js" */

const COUNT = { most: Number.MAX_SAFE_INTEGER };

/**
 * Each law's title, its parameters, and values for them around a given size. A parameter whose
 * name ends in "*" has no unit.
 * @type {Record<string, [string, string[], (size: number) => number[]]>}
 */
const LAWS = {
  constant: ["The same for all", ["Each"], (size) => [size]],
  uniform: ["Uniform", ["Least", "Most"], (size) => [size / 2, size * 1.5]],
  "two-stage": ["Two-stage uniform", ["Least", "Middle", "Most", "Share below*"], (size) => [size / 2, size, size * 2, 0.5]],
  triangular: ["Triangular", ["Least", "Likeliest", "Most"], (size) => [size / 2, size, size * 1.5]],
  "log-uniform": ["Log-uniform", ["Least", "Most"], (size) => [size / 2, size * 2]],
  normal: ["Normal", ["Mean", "Deviation"], (size) => [size, size / 4]],
  exponential: ["Exponential", ["Mean"], (size) => [size]],
  "log-normal": ["Log-normal", ["Median", "Sigma*"], (size) => [size, 1]],
  weibull: ["Weibull", ["Shape*", "Scale"], (size) => [1, size]],
  gamma: ["Gamma", ["Shape*", "Scale"], (size) => [1, size]],
  erlang: ["Erlang", ["Stages*", "Mean"], (size) => [2, size]],
  pareto: ["Pareto", ["Shape*", "Least"], (size) => [2, size / 2]],
  poisson: ["Poisson", ["Mean"], (size) => [size]],
  empirical: ["One of a list", [], (size) => [size]],
};

/**
 * A change to the model, as a field's callback.
 * @template Value
 * @param {(value: Value) => unknown} change
 * @returns {(value: Value, source?: object) => void}
 */
const editing = (change) => (value, source) => {
  change(value);
  commit(source);
};

/**
 * @param {Tasks} tasks
 * @param {"work" | "data"} key
 * @param {string} label
 * @param {string} unit
 * @returns {HTMLElement}
 */
function lawFields(tasks, key, label, unit) {
  const [name, list] = tasks[key].slice(0, -1).split("(");
  const values = list.split(",").map(Number);
  const parameters = LAWS[name]?.[1] ?? [];
  const write = (/** @type {string} */ law, /** @type {unknown[]} */ numbers) => (tasks[key] = `${law}(${numbers.join(", ")})`);
  const size = () => {
    const sizes = values.filter((_, index) => !parameters[index]?.endsWith("*"));
    return Number((sizes.reduce((sum, value) => sum + value, 0) / sizes.length || 1).toPrecision(4));
  };
  const parameterField = (/** @type {string} */ parameter, /** @type {number} */ index) =>
    numberField(parameter.replace("*", ""), values[index], editing((value) => {
      values[index] = value;
      write(name, values);
    }), { unit: parameter.endsWith("*") ? "" : unit });
  /** @type {Change<string>} */
  const setList = (text, source) => {
    const words = text.split(/,?[\s;]+/);
    if (words.some((word) => word.includes(","))) return "A comma may mark decimals or separate values. Use decimal points, and a space after each comma.";
    const readings = words.map((word) => readNumber(word));
    if (readings.some((reading) => "reason" in reading)) return "Enter numbers, such as 10, 20.5, 30.";
    values.splice(0, values.length, ...readings.flatMap((reading) => ("value" in reading ? [reading.value] : [])));
    return editing(() => write(name, values))(null, source);
  };
  return html("div", { className: "stack group", role: "group", ariaLabel: label },
    choiceField(label, name, Object.entries(LAWS).map(([law, [title]]) => [law, title]), editing((law) => write(law, LAWS[law][2](size())))),
    ...parameters.map(parameterField),
    parameters.length === 0 && textField("Values", list, setList, { unit }));
}

/**
 * @param {Tasks} tasks
 * @returns {Child[]}
 */
function taskFields(tasks) {
  const { arrivals } = tasks;
  const mean = "burst" in arrivals ? arrivals.burst.mean : arrivals.poisson.mean_gap;
  const kind = "poisson" in arrivals ? "poisson" : mean === 0 ? "once" : "burst";
  /** @type {(chosen: string, seconds: number) => void} */
  const arrive = (chosen, seconds) => {
    tasks.arrivals = chosen === "poisson" ? { poisson: { mean_gap: seconds } } : { burst: { mean: chosen === "once" ? 0 : seconds } };
  };
  return [
    numberField("Tasks", tasks.count, editing((count) => (tasks.count = count)), COUNT),
    choiceField("Arrivals", kind, [
      ["once", "All at once"],
      ["poisson", "One by one (Poisson)"],
      ["burst", "In a burst, as in iSPD"],
    ], editing((chosen) => arrive(chosen, mean || 1))),
    kind !== "once" && numberField(kind === "burst" ? "Mean time" : "Mean gap", mean, editing((seconds) => arrive(kind, seconds)), { unit: "s" }),
    lawFields(tasks, "work", "Work", "MFlop"),
    lawFields(tasks, "data", "Data sent", "Mbit"),
  ];
}

/** @returns {MachineLoad} */
const newMachineLoad = () => ({
  master: mastersOf(state.model)[0]?.name ?? "",
  tasks: defaultTasks(),
  owner: DEFAULT_OWNER,
  application: null,
});

/**
 * @param {MachineLoad[]} loads
 * @returns {Child[]}
 */
function machineFields(loads) {
  const set = (/** @type {MachineLoad} */ load, /** @type {number} */ index) => div("stack group",
    div("row spread", html("h2", {}, `Set ${index + 1}`), button("Remove", () => editing(() => loads.splice(index, 1))(null), "small")),
    choiceField("Master", load.master, mastersOf(state.model).map(({ name }) => [name, name]), editing((name) => (load.master = name))),
    nameField("Owner", load.owner, editing((owner) => (load.owner = owner))),
    ...taskFields(load.tasks));
  return [...loads.map(set), button("Add a set of tasks", () => editing(() => loads.push(newMachineLoad()))(null))];
}

/**
 * @param {TraceLoad} trace
 * @returns {Child[]}
 */
function traceFields(trace) {
  const accept = async (/** @type {string} */ path) => {
    trace.path = relativeTo(folderOf(state.file?.path), path);
    commit();
    return true;
  };
  return [
    textField("File", trace.path, editing((path) => (trace.path = path))),
    button("Choose a trace…", () => attempt(() => pickFile({ title: "Choose a trace", verb: "Choose", accept }))),
    paragraph("SWF, GWF, WMS or any other trace that Gridloom reads, in the editor's folder."),
    numberField("First tasks", trace.tasks, editing((count) => (trace.tasks = count || null)), { ...COUNT, blank: "all" }),
    choiceField("WMS sizes", trace.format ?? "", [
      ["", "As the file says"],
      ["ispd", "MFlop (iSPD)"],
      ["swf", "Seconds (SWF)"],
      ["gwf", "Seconds (GWF)"],
    ], editing((format) => (trace.format = format || null))),
  ];
}

/** @returns {HTMLElement} */
function receiverFields() {
  const { model } = state;
  const { receivers } = model;
  const masters = mastersOf(model).map(({ name }) => name);
  const named = typeof receivers === "object" ? receivers.named : null;
  const tick = (/** @type {string} */ name) => tickField(name, named?.includes(name), editing((ticked) => {
    model.receivers = { named: [...(named ?? []).filter((other) => other !== name), ...(ticked ? [name] : [])] };
  }));
  return div("stack group",
    choiceField("Sent to", named ? "named" : String(receivers), [
      ["top", "The top masters, in turn"],
      ["all", "Every master, as in iSPD"],
      ["named", "Chosen masters, in turn"],
    ], editing((kind) => (model.receivers = kind === "top" || kind === "all" ? kind : { named: masters.slice(0, 1) }))),
    named && div("list", ...[...new Set([...masters, ...named])].map(tick)));
}

/** @returns {void} */
export function startLoad() {
  const problems = problemList(isAboutLoad, []);
  /** What each kind held when it was last left, so that looking at another loses nothing. @type {Load} */
  let remembered = {};
  const setKind = (/** @type {string} */ kind) => {
    remembered = { ...remembered, ...structuredClone(state.model.load) };
    /** @type {Record<string, Load>} */
    const loads = {
      random: { random: remembered.random ?? defaultTasks() },
      machine: { machine: remembered.machine ?? [newMachineLoad()] },
      trace: { trace: remembered.trace ?? { path: "", tasks: null, format: null } },
    };
    state.model.load = loads[kind] ?? null;
  };
  on(["document"], () => (remembered = {}));
  on(["model", "tab"], () => {
    if (byId("load").hidden) return;
    const { load } = state.model;
    fillForm("load", [],
      choiceField("Kind", Object.keys(load ?? {})[0] ?? "none", [
        ["random", "Random tasks"],
        ["machine", "Random tasks per master"],
        ["trace", "A trace file"],
        ["none", "No load"],
      ], editing(setKind)),
      ...(load?.random ? taskFields(load.random) : []),
      ...(load?.machine ? machineFields(load.machine) : []),
      ...(load?.trace ? traceFields(load.trace) : []),
      load && !load.machine && receiverFields(),
      problems);
  });
}
