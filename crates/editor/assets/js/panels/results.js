// Runs the model, alone or under several policies, and shows what came of it.

import { call, messageOf } from "../api.js";
import { ask, attempt } from "../dialogs.js";
import { button, byId, div, facts, fill, html, paragraph } from "../dom.js";
import { substance } from "../model.js";
import { on, set, state } from "../store.js";
import { showTab } from "../tabs.js";
import { numberField, tickField } from "./fields.js";
import { findProblems, problemRow } from "./problems.js";

/** @import { Outcome, Problem } from "../types.js" */
/** @import { Child } from "../dom.js" */
/**
 * @typedef {{state: "running", text: string, share: number | null}
 *   | {state: "done", outcomes: Outcome[]} | {state: "failed", message: string} | {state: "cancelled"}} Status
 */

const run = {
  id: 0,
  /** @type {Status | null} */
  status: null,
  /** What was simulated, to tell when the model has moved on. */
  substance: "",
  /** The outcome that colours the canvas. */
  shown: 0,
  /** @type {Problem[]} */
  obstacles: [],
};

const options = { seed: 1, /** @type {Set<string>} */ rivals: new Set() };
const progress = html("progress", { max: 1, ariaLabel: "Progress" });
const progressText = paragraph("");
const result = div("stack");

/** @returns {boolean} */
const isStale = () => run.substance !== substance(state.model);

/**
 * @param {Status | null} status
 * @returns {void}
 */
function update(status) {
  const wasRunning = run.status?.state === "running";
  run.status = status;
  if (status?.state === "running") {
    progressText.textContent = status.text;
    if (status.share === null) progress.removeAttribute("value");
    else progress.value = status.share;
    // Rebuilding the panel would take the Cancel button from under a click.
    if (wasRunning) return;
  }
  showResult();
}

/** @returns {Promise<void>} */
export async function simulate() {
  showTab("results");
  byId("results").scrollTop = 0;
  if (run.status?.state === "running") return;
  Object.assign(run, { id: 0, obstacles: [], shown: 0 });
  update({ state: "running", text: "Starting…", share: null });
  try {
    run.obstacles = (await findProblems()).filter(({ severity }) => severity === "error");
    if (run.obstacles.length > 0) return update(null);
    const policies = state.policies.map(({ name }) => name).filter((name) => options.rivals.has(name));
    run.substance = substance(state.model);
    const { id } = await call("runs/start", { model: state.model, file: state.file?.path, seed: options.seed, policies });
    run.id = id;
    for (let pause = 30, going = true; going; pause = Math.min(250, pause * 2)) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      /** @type {Status} */
      const status = await call("runs/status", { id });
      update(status);
      going = status.state === "running";
    }
  } catch (error) {
    update({ state: "failed", message: messageOf(error) });
  }
}

/** @returns {Promise<string>} */
function showReport() {
  const address = `report/${run.id}`;
  const frame = html("iframe", { title: "Report" });
  frame.setAttribute("sandbox", "");
  frame.src = address;
  const links = div("row",
    html("a", { className: "button", href: address, download: "report.html" }, "Download"),
    html("a", { className: "button", href: address, target: "_blank" }, "Open in a new tab"));
  return ask("Report", [links, frame], ["Close"], { large: true });
}

/**
 * @param {Outcome[]} outcomes
 * @returns {Child[]}
 */
function comparison(outcomes) {
  const longest = Math.max(...outcomes.map((outcome) => outcome.simulated_time_s));
  const row = (/** @type {Outcome} */ outcome) => {
    const bar = html("i");
    bar.style.width = `${(100 * outcome.simulated_time_s) / longest}%`;
    const onclick = () => {
      run.shown = outcomes.indexOf(outcome);
      showResult();
    };
    const ariaPressed = String(outcome === outcomes[run.shown]);
    return html("button", { className: "rival", ariaPressed, onclick }, html("span", {}, outcome.policy), html("b", {}, outcome.headline), bar);
  };
  const ranked = [...outcomes].sort((a, b) => a.simulated_time_s - b.simulated_time_s);
  return [html("h3", { className: "group" }, "Simulated time; click one for its figures"), html("div", { className: "stack tight" }, ...ranked.map(row))];
}

/**
 * @param {Outcome[]} outcomes
 * @returns {Child[]}
 */
function figures(outcomes) {
  const outcome = outcomes[run.shown];
  return [
    isStale() && paragraph("The model has changed since this run.", "warning"),
    div(isStale() ? "stack stale" : "stack",
      html("div", {}, paragraph(`Simulated time with ${outcome.policy}`), paragraph(outcome.headline, "headline")),
      facts(outcome.facts),
      ...outcome.warnings.map((warning) => paragraph(warning, "muted warning")),
      ...(outcomes.length > 1 ? comparison(outcomes) : [])),
    button("Show the report", showReport),
  ];
}

/** @returns {Child[]} */
function statusContent() {
  const { status, obstacles } = run;
  switch (status?.state) {
    case "running":
      return [progress, div("row spread", progressText, button("Cancel", () => attempt(() => call("runs/cancel", { id: run.id }))))];
    case "done":
      return figures(status.outcomes);
    case "failed":
      return [html("h2", {}, "The run failed"), paragraph(status.message, "error")];
    case "cancelled":
      return [paragraph("The run was cancelled.")];
    default:
      return obstacles.length > 0
        ? [html("h2", {}, "Put this right first"), ...obstacles.slice(0, 5).map(problemRow)]
        : [paragraph("Press Simulate to run the model.")];
  }
}

/** @returns {void} */
function showResult() {
  fill(result, ...statusContent());
  const outcome = run.status?.state === "done" && !isStale() ? run.status.outcomes[run.shown] : null;
  if (outcome || state.use) set("use", outcome && { policy: outcome.policy, busy: new Map(outcome.busy_pct) });
}

/** @returns {void} */
function showPanel() {
  const tick = (/** @type {{name: string, description: string}} */ { name, description }) =>
    Object.assign(tickField(name, options.rivals.has(name), (ticked) => options.rivals[ticked ? "add" : "delete"](name)), { title: description });
  fill(byId("results"), result, div("stack group",
    html("h2", {}, "Compare policies"),
    paragraph("Each one ticked also runs, on the same tasks, as the policy of the top masters."),
    div("list", ...state.policies.map(tick)),
    numberField("Seed", options.seed, (seed) => void (options.seed = seed), { most: Number.MAX_SAFE_INTEGER }),
    button("Run", simulate)));
}

/** @returns {void} */
export function startResults() {
  on(["policies"], showPanel);
  on(["model", "typing"], () => {
    run.obstacles = [];
    if (run.status?.state !== "running") showResult();
  });
  showPanel();
}
