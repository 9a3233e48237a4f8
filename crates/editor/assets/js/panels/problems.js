// Has the server check the model after each change, and lists what it finds.

import { call, messageOf, whenSettled } from "../api.js";
import { revealSelection } from "../canvas/keyboard.js";
import { byId, div, fill, html, paragraph } from "../dom.js";
import { iconsOf } from "../model.js";
import { on, select, set, state } from "../store.js";
import { showTab } from "../tabs.js";
import { goToRefused } from "./fields.js";

/** @import { Item, Problem, Refused } from "../types.js" */
/** @import { Topic } from "../store.js" */

/**
 * @param {Problem} problem
 * @returns {boolean}
 */
export const isAboutLoad = ({ subject }) => subject.kind === "load" || subject.kind === "receivers";

/**
 * The model's problems, each with the id of the item concerned.
 * @returns {Promise<Problem[]>}
 */
export async function findProblems() {
  const { model } = state;
  /** @type {Record<string, Item[]>} */
  const lists = { host: [...model.hosts], cluster: [...model.clusters], internet: [...model.internets], link: [...model.links] };
  try {
    /** @type {Problem[]} */
    const problems = await call("check", { model, file: state.file?.path });
    return problems.map((problem) => ({ ...problem, id: lists[problem.subject.kind]?.[problem.subject.index ?? 0]?.id }));
  } catch (error) {
    return [{ severity: "error", subject: { kind: "model" }, message: messageOf(error), help: null }];
  }
}

/**
 * @param {Problem} problem
 * @returns {void}
 */
export function goTo(problem) {
  if (isAboutLoad(problem)) return showTab("load");
  if (problem.id === undefined) return;
  select([problem.id]);
  revealSelection();
  showTab("settings");
}

/**
 * @param {Problem} problem
 * @returns {HTMLElement}
 */
export const problemRow = (problem) =>
  html("button", { className: "problem", onclick: () => goTo(problem) },
    html("b", { className: problem.severity }, problem.severity === "error" ? "Error" : "Warning"),
    problem.message,
    problem.help && html("span", { className: "muted" }, ` (${problem.help})`));

/**
 * @param {Refused} refused
 * @returns {HTMLElement}
 */
const refusedRow = (refused) =>
  html("button", { className: "problem", onclick: () => goToRefused(refused) },
    html("b", { className: "error" }, "Error"), `“${refused.text}” was not taken for ${refused.label}. ${refused.reason}`);

/**
 * A list that keeps showing the first few problems that `concerns` picks.
 * @param {(problem: Problem) => boolean} concerns
 * @param {Topic[]} topics What else changes its answer.
 * @returns {HTMLElement}
 */
export function problemList(concerns, topics) {
  const list = div("stack");
  on(["problems", ...topics], () => fill(list, ...state.problems.filter(concerns).slice(0, 5).map(problemRow)));
  return list;
}

/** @returns {void} */
export function startProblems() {
  const isBlank = () => iconsOf(state.model).length === 0;
  const check = whenSettled(120, async (isCurrent) => {
    const problems = isBlank() ? [] : await findProblems();
    if (isCurrent()) set("problems", problems);
  });
  on(["model", "value", "file", "policies"], check);
  // A trace or a rule file may have changed while the user was elsewhere.
  addEventListener("focus", check);
  const show = () => {
    const { problems, refused } = state;
    const rows = [...[...refused.values()].map(refusedRow), ...problems.map(problemRow)];
    byId("problem-count").textContent = rows.length > 0 ? String(rows.length) : "";
    byId("problem-count").className = refused.size > 0 || problems.some(({ severity }) => severity === "error") ? "error" : "";
    const calm = isBlank() ? paragraph("Problems appear here as you draw.") : paragraph("No problems: ready to simulate.", "good");
    fill(byId("problems"), ...(rows.length > 0 ? rows : [calm]));
  };
  on(["problems"], show);
  let shown = "[]";
  on(["refused"], () => {
    const now = JSON.stringify([...state.refused]);
    if (now !== shown) show();
    shown = now;
  });
}
