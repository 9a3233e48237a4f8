// Opens a file, says what its reader found, and asks what a SimGrid or GridSim file leaves open.

import { call, messageOf, whenSettled } from "./api.js";
import { ask, bullets } from "./dialogs.js";
import { counted, div, fill, html, paragraph } from "./dom.js";
import { arrangeGroups } from "./groups.js";
import { iconsOf, mastersOf } from "./model.js";
import { choiceField } from "./panels/fields.js";
import { begin } from "./store.js";

/** @import { Model, Opened, Reading } from "./types.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{reading: Reading, deployments: string[] | null}} Choices `deployments` is null for GridSim. */

const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/**
 * The model that the server has read. If its text gave no positions, they are marked as the
 * editor's own, so that a save neither adds them to the file nor lists them as lost.
 * @param {Pick<Opened, "model" | "has_positions">} opened
 * @returns {Model}
 */
export function laidOut({ model, has_positions }) {
  if (has_positions) return model;
  arrangeGroups(model);
  for (const icon of iconsOf(model)) icon.position.automatic = true;
  return model;
}

/**
 * @param {string} path
 * @param {Reading} [reading]
 * @returns {Promise<Opened>}
 */
export async function load(path, reading) {
  /** @type {Opened} */
  const opened = await call("open", { path, reading });
  begin(laidOut(opened), { ...opened.file, reading });
  return opened;
}

/**
 * @param {Opened} opened
 * @returns {Child[]}
 */
function summary({ model, notes }) {
  const fastest = [...model.hosts, ...model.clusters].reduce((most, { power }) => Math.max(most, power), 0);
  const hosts = model.clusters.reduce((sum, { nodes }) => sum + nodes, model.hosts.length);
  const masters = mastersOf(model).map(({ name }) => name);
  const who = masters.length === 1 ? `The master is ${masters[0]}.` : `There are ${masters.length} masters.`;
  return [paragraph(`${counted(hosts, "host")}, of up to ${figure.format(fastest)} MFlop/s. ${who}`, ""), notes.length > 0 && bullets(notes)];
}

/**
 * Opens the file again after each change of how it is read.
 * @param {string} path
 * @param {Choices} choices
 * @returns {Promise<void>}
 */
async function chooseReading(path, { reading, deployments }) {
  const outcome = html("div", { className: "stack group", role: "status" });
  const hosts = html("datalist", { id: "host-names" });
  const master = html("input", { placeholder: "as the files say", ariaLabel: "Master", spellcheck: false });
  master.setAttribute("list", hosts.id);
  let shown = "";
  const read = async () => {
    reading.master = master.value.trim() || null;
    if (shown === JSON.stringify(reading)) return true;
    try {
      const asked = { ...reading };
      const opened = await load(path, asked);
      shown = JSON.stringify(asked);
      fill(outcome, ...summary(opened));
      fill(hosts, ...opened.model.hosts.map(({ name }) => html("option", { value: name })));
    } catch (error) {
      shown = "";
      fill(outcome, paragraph(messageOf(error), "error"));
    }
    return shown !== "";
  };
  let open = true;
  const readSoon = whenSettled(0, async () => void (open && (await read())));
  const set = (/** @type {Partial<Reading>} */ change) => Object.assign(reading, change) && readSoon();
  master.onchange = readSoon;
  await read();
  void ask(`About ${path}`, [
    paragraph("This kind of file does not say everything that a model needs. Check how it is read."),
    deployments && choiceField("Bare numbers", reading.mega_units ? "mega" : "base", [
      ["base", "As SimGrid reads them"],
      ["mega", "MFlop and Mbit, as iSPD writes them"],
    ], (units) => set({ mega_units: units === "mega" })),
    deployments && choiceField("Deployment", reading.deployment ?? "",
      [["", "None"], ...deployments.map((name) => /** @type {[string, string]} */ ([name, name]))],
      (name) => set({ deployment: name || null })),
    div("", html("label", { className: "field" }, "Master", master), hosts),
    outcome,
  ], ["Close"], { accept: read }).then(() => (open = false));
}

/**
 * @param {string} path
 * @returns {Promise<boolean>}
 */
export async function openPath(path) {
  /** @type {Choices | null} */
  const choices = await call("choices", { path });
  if (choices) {
    await chooseReading(path, choices);
  } else {
    const { notes } = await load(path);
    if (notes.length > 0) void ask(`About ${path}`, [bullets(notes)], ["Close"]);
  }
  return true;
}
