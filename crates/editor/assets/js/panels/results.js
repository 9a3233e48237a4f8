// Runs the model, alone or under several policies, and shows what came of it.

import { call, messageOf, whenSettled } from "../api.js";
import { ask, attempt } from "../dialogs.js";
import { button, byId, div, facts, fill, html, paragraph } from "../dom.js";
import { substance } from "../model.js";
import { folderOf } from "../picker.js";
import { isUnsaved, on, set, state } from "../store.js";
import { showTab } from "../tabs.js";
import { allAccepted, fillForm, numberField, tickField } from "./fields.js";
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
  /** What was simulated, to tell when it has changed. @type {Record<string, unknown>} */
  inputs: {},
  /** The rule files and traces that have changed since the run began. @type {string[]} */
  changedFiles: [],
  /** The outcome that colours the canvas. */
  shown: 0,
  /** @type {Problem[]} */
  obstacles: [],
};

const options = { seed: 1, /** @type {Set<string>} */ rivals: new Set() };
const progress = html("progress", { max: 1, ariaLabel: "Progress" });
const progressText = paragraph("");
const result = div("stack");
let shownStaleness = "";

/** @returns {string[]} */
const rivals = () => state.policies.map(({ name }) => name).filter((name) => options.rivals.has(name));

/** @returns {Record<string, unknown>} Everything in the page that a result depends on, by what people call it. */
const inputs = () => ({
  "the model": substance(state.model),
  "the model's folder": folderOf(state.file?.path),
  "the seed": options.seed,
  "the choice of policies": rivals().join("\n"),
});

/** @returns {string} Why the last run no longer answers for the model, or "" if it does. */
function staleness() {
  const changed = [...Object.entries(inputs()).flatMap(([name, now]) => (now === run.inputs[name] ? [] : [name])), ...run.changedFiles];
  if (changed.length === 0) return "";
  return `Out of date: ${new Intl.ListFormat("en-GB").format(changed)} ${changed.length === 1 ? "has" : "have"} changed since this run.`;
}

/**
 * Asks whether the files that the last run read are still the same.
 * @returns {Promise<void>}
 */
export async function checkFiles() {
  const { id, status } = run;
  if (status?.state !== "done") return;
  const changed = await call("runs/changed", { id }).catch(() => ["the editor's server"]);
  if (id !== run.id || String(changed) === String(run.changedFiles)) return;
  run.changedFiles = changed;
  showResult();
}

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
  if (!allAccepted("run")) return;
  showTab("results");
  byId("results").scrollTop = 0;
  if (run.status?.state === "running") return;
  Object.assign(run, { id: 0, obstacles: [], shown: 0, changedFiles: [] });
  update({ state: "running", text: "Starting…", share: null });
  try {
    run.obstacles = (await findProblems()).filter(({ severity }) => severity === "error");
    if (run.obstacles.length > 0) return update(null);
    run.inputs = inputs();
    const { file } = state;
    // A SimGrid file gives the model only with a deployment and other options.
    const is_saved = Boolean(file?.stamp) && !isUnsaved() && !file?.reading && file?.format !== "simgrid";
    const { id } = await call("runs/start", { model: state.model, file: file?.path, is_saved, seed: options.seed, policies: rivals() });
    run.id = id;
    for (let pause = 30, going = true; going; pause = Math.min(250, pause * 2)) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      /** @type {Status} */
      const status = await call("runs/status", { id });
      update(status);
      going = status.state === "running";
    }
    await checkFiles();
  } catch (error) {
    update({ state: "failed", message: messageOf(error) });
  }
}

/** @returns {Promise<string>} */
async function showReport() {
  await checkFiles();
  const stale = staleness();
  const address = `report/${run.id}`;
  const frame = html("iframe", { title: "Report" });
  frame.setAttribute("sandbox", "");
  frame.src = address;
  const links = div("row",
    html("a", { className: "button", href: address, download: "report.html" }, "Download"),
    html("a", { className: "button", href: address, target: "_blank" }, "Open in a new tab"));
  return ask(stale ? "Report of an earlier run" : "Report", [paragraph(stale, "notice"), links, frame], ["Close"], { large: true });
}

/**
 * @param {Outcome[]} outcomes
 * @returns {Child[]}
 */
function comparison(outcomes) {
  const measure = (/** @type {Outcome} */ outcome) => outcome.mean_turnaround_s ?? Infinity;
  const longest = Math.max(...outcomes.map((outcome) => outcome.mean_turnaround_s ?? 0));
  const row = (/** @type {Outcome} */ outcome) => {
    const bar = html("i");
    bar.style.width = `${(100 * (outcome.mean_turnaround_s ?? 0)) / longest}%`;
    const onclick = () => {
      run.shown = outcomes.indexOf(outcome);
      showResult();
    };
    const ariaPressed = String(outcome === outcomes[run.shown]);
    return html("button", { className: "rival", ariaPressed, onclick }, html("span", {}, outcome.policy), html("b", {}, outcome.mean_turnaround), bar);
  };
  const ranked = [...outcomes].sort((a, b) => measure(a) - measure(b));
  return [html("h3", { className: "group" }, "Ranked by mean turnaround; click one for its figures"), html("div", { className: "stack tight" }, ...ranked.map(row))];
}

/**
 * @param {Outcome[]} outcomes
 * @returns {Child[]}
 */
function figures(outcomes) {
  const outcome = outcomes[run.shown];
  const stale = staleness();
  return [
    stale && div("stack notice", paragraph(stale, ""), button("Run again", simulate)),
    div(stale ? "stack stale" : "stack",
      html("div", {}, paragraph(`${stale ? "Earlier simulated" : "Simulated"} time with ${outcome.policy}`), paragraph(outcome.headline, "headline")),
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
  shownStaleness = staleness();
  fill(result, ...statusContent());
  const outcome = run.status?.state === "done" && !staleness() ? run.status.outcomes[run.shown] : null;
  if (outcome || state.use) set("use", outcome && { policy: outcome.policy, busy: new Map(outcome.busy_pct) });
}

/** @returns {void} */
function noteChange() {
  const hadObstacles = run.obstacles.length > 0;
  run.obstacles = [];
  if (hadObstacles || (run.status?.state === "done" && staleness() !== shownStaleness)) showResult();
}

/** @returns {void} */
function showPanel() {
  const tick = (/** @type {{name: string, description: string}} */ { name, description }) =>
    Object.assign(tickField(name, options.rivals.has(name), (ticked) => {
      options.rivals[ticked ? "add" : "delete"](name);
      noteChange();
    }), { title: description });
  const setSeed = (/** @type {number} */ seed) => {
    options.seed = seed;
    noteChange();
  };
  fillForm("results", [], result, div("stack group",
    html("h2", {}, "Compare policies"),
    paragraph("Each one ticked also runs, on the same tasks, as the policy of the top masters."),
    div("list", ...state.policies.map(tick)),
    numberField("Seed", options.seed, setSeed, { most: Number.MAX_SAFE_INTEGER }),
    button("Run", simulate)));
}

/** @returns {void} */
export function startResults() {
  on(["policies"], showPanel);
  on(["model", "value", "file", "policies"], noteChange);
  // Another program may change a trace or a rule file at any time.
  const checkSoon = whenSettled(0, checkFiles);
  on(["tab"], checkSoon);
  addEventListener("focus", checkSoon);
  setInterval(() => document.hidden || checkSoon(), 2000);
  showPanel();
  showResult();
}
