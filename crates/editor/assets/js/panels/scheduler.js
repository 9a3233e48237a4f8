// A form that writes a rule file: a policy of one's own, with no programming.

import { call, messageOf, whenSettled } from "../api.js";
import { attempt, oneAtATime, toast } from "../dialogs.js";
import { button, byId, div, html, paragraph } from "../dom.js";
import { writeWithConsent } from "../files.js";
import { mastersOf } from "../model.js";
import { folderOf, pickFile, relativeTo } from "../picker.js";
import { commit, on, state } from "../store.js";
import { MOST_U32, allAccepted, choiceField, fillForm, nameField, numberField, textField } from "./fields.js";
import { refreshPolicies } from "./policies.js";
import { checkFiles } from "./results.js";

/** @typedef {{order: string, formula: string}} Rule */

const DRAFT = "gridloom scheduler";

const form = {
  name: "MyPolicy",
  task: { order: "fifo", formula: "[TCP]" },
  resource: { order: "crescent", formula: "([MFE] + [TCT]) / [PP]" },
  /** @type {number | null} */
  tasks_per_resource: null,
  /** @type {number | null} */
  tasks_per_user: null,
  update: "static",
  interval_s: 60,
};

/** The file that the form last read or wrote, and the policy's name in it. @type {{path: string, stamp: string, name: string} | null} */
let opened = null;
const saving = oneAtATime();
const destination = paragraph("");
const preview = html("pre", { className: "preview" });
const fault = paragraph("", "error");

/**
 * The file that was opened. A file that is named after its policy follows a new name, so that
 * renaming a policy makes a new one and leaves the old.
 * @returns {string}
 */
function target() {
  const named = (/** @type {string} */ name) => `${folderOf(opened?.path ?? state.file?.path)}${name}.gsx`;
  return opened && opened.path !== named(opened.name) ? opened.path : named(form.name);
}

/** @returns {void} */
function refresh() {
  destination.textContent = `It is saved in ${target()}.`;
  sessionStorage.setItem(DRAFT, JSON.stringify({ ...form, opened }));
  showPreview();
}

const showPreview = whenSettled(80, async (isCurrent) => {
  const answer = await call("rules/print", form).catch((error) => ({ text: "", error: messageOf(error) }));
  if (!isCurrent()) return;
  preview.textContent = answer.text;
  preview.hidden = answer.text === "";
  fault.textContent = answer.error ?? "";
});

/**
 * A change to the form, as a field's callback.
 * @template Value
 * @param {(value: Value) => unknown} change
 * @returns {(value: Value, source?: object) => void}
 */
const filling = (change) => (value, source) => {
  change(value);
  if (source) refresh();
  else show();
};

/**
 * @param {Rule} rule
 * @param {"task" | "resource"} scope
 * @returns {HTMLElement}
 */
function formulaFields(rule, scope) {
  const field = textField("Formula", rule.formula, filling((formula) => (rule.formula = formula)));
  const input = field.querySelector("input");
  // The preview follows each key. A faulty formula is shown there, and is never saved.
  input?.addEventListener("input", () => {
    rule.formula = input.value;
    refresh();
  });
  const insert = (/** @type {string} */ text) => {
    input?.setRangeText(text, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
    input?.dispatchEvent(new Event("input"));
    input?.focus();
  };
  const variables = state.session.variables.filter((variable) => variable.scope === scope);
  return div("stack code", field,
    div("list", ...variables.map(({ name, description }) =>
      html("button", { className: "small", title: description, onclick: () => insert(name) }, html("b", {}, `${name} `), description))),
    paragraph("Click a quantity to insert it. Use + - * / and ( ); write a number as [2.5]."));
}

/**
 * @param {"task" | "resource"} scope
 * @param {string} label
 * @param {string} inOrder What taking them in order is called.
 * @returns {HTMLElement}
 */
function ruleFields(scope, label, inOrder) {
  const rule = form[scope];
  return html("div", { className: "stack group", role: "group", ariaLabel: label },
    choiceField(label, rule.order, [
      ["fifo", inOrder],
      ["random", "Any, at random"],
      ["crescent", "Lowest by a formula"],
      ["decreasing", "Highest by a formula"],
    ], filling((order) => (rule.order = order))),
    (rule.order === "crescent" || rule.order === "decreasing") && formulaFields(rule, scope));
}

/**
 * @param {string} name
 * @returns {Promise<void>}
 */
async function load(name) {
  const path = folderOf(state.file?.path) + name;
  const answer = await call("rules/open", { path });
  Object.assign(form, answer.form);
  opened = { path, stamp: answer.stamp, name: form.name };
  show();
}

/**
 * @param {string} path
 * @param {boolean} andUse
 * @returns {Promise<boolean>}
 */
async function save(path, andUse) {
  const answer = await writeWithConsent("rules/save", { form, path, stamp: opened?.path === path ? opened.stamp : null });
  if (!answer) return false;
  opened = { path, stamp: answer.stamp, name: form.name };
  refresh();
  await Promise.all([refreshPolicies(), checkFiles()]);
  const name = relativeTo(folderOf(state.file?.path), path);
  const slaves = new Set(state.model.hosts.flatMap((host) => host.master?.slaves ?? []));
  const users = andUse ? mastersOf(state.model).filter((icon) => !slaves.has(icon.name)) : [];
  for (const icon of users) Object.assign("master" in icon ? (icon.master ?? {}) : icon, { policy: name });
  commit();
  toast(users.length > 0
    ? `Saved ${path}. It is now the policy of ${users.map((icon) => icon.name).join(", ")}.`
    : `Saved ${path}. Choose it as a master's policy, or compare it under Results.`);
  return true;
}

/** @returns {Promise<boolean>} */
const saveAs = () => pickFile({
  title: "Save the policy",
  verb: "Save",
  name: html("input", { value: target().slice(folderOf(target()).length) }),
  accept: (path) => save(/\.gsx$/i.test(path) ? path : `${path}.gsx`, false),
});

/**
 * @param {() => Promise<unknown>} action
 * @returns {() => unknown}
 */
const saver = (action) => () => allAccepted("saved") && attempt(() => saving(action));

/** @returns {void} */
function show() {
  const files = state.policies.filter((policy) => policy.is_file).map(({ name }) => name);
  const limit = { most: MOST_U32, blank: "no limit", unit: "tasks" };
  fillForm("scheduler", [],
    paragraph("Make a policy of your own: say which task goes next, and which slave gets it."),
    files.length > 0 && choiceField("Start from", "", [["", "a saved rule file…"], ...files.map((name) => /** @type {[string, string]} */ ([name, name]))],
      (name) => void (name && attempt(() => load(name)))),
    nameField("Name", form.name, filling((name) => (form.name = name))),
    ruleFields("task", "Next task", "The oldest"),
    ruleFields("resource", "Its slave", "Each in turn"),
    div("stack group",
      html("h3", {}, "Most tasks out at once"),
      numberField("Per slave", form.tasks_per_resource, filling((count) => (form.tasks_per_resource = count || null)), limit),
      numberField("Per user", form.tasks_per_user, filling((count) => (form.tasks_per_user = count || null)), limit)),
    div("stack group",
      choiceField("Poll slaves", form.update, [
        ["static", "Never"],
        ["task_entry", "When a task arrives"],
        ["task_dispatch", "When a task is sent"],
        ["task_completed", "When a task is done"],
        ["interval", "At an interval"],
      ], filling((update) => (form.update = update))),
      form.update === "interval" && numberField("Interval", form.interval_s, filling((seconds) => (form.interval_s = seconds)), { unit: "s" })),
    preview,
    div("stack pinned", fault, destination, div("row",
      button("Save and use", saver(() => save(target(), true)), "primary"),
      button("Only save", saver(() => save(target(), false))),
      button("Other file…", saver(saveAs)))));
  refresh();
}

/** @returns {void} */
export function startScheduler() {
  const { opened: file = null, ...fields } = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
  opened = file;
  Object.assign(form, fields);
  on(["policies", "tab"], () => byId("scheduler").hidden || show());
}
