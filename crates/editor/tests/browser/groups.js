// A large platform is shown by site and by cluster.

import assert from "node:assert/strict";
import { scenario, sharedScenario } from "./scenario.js";

const cluster = (name, site, nodes) =>
  `<cluster id="${name}" prefix="${name}-" suffix=".${site}.example.org" radical="1-${nodes}" speed="1Gf" bw="1Gbps" lat="1us" router_id="r_${name}"/>`;
const route = (to) => `<zoneRoute src="ant" dst="${to}" gw_src="r_ant" gw_dst="r_${to}"><link_ctn id="wan"/></zoneRoute>`;
const PLATFORM = `<platform version="4.1"><zone id="all" routing="Full">
  ${cluster("ant", "north", 61)}${cluster("bee", "north", 30)}${cluster("cat", "south", 70)}${cluster("dog", "south", 8)}
  <link id="wan" bandwidth="1Gbps"/>${["bee", "cat", "dog"].map(route).join("")}</zone></platform>`;

const titles = (editor) => editor.page.locator("#titles button").allTextContents().then((texts) => texts.sort());

scenario("sites open into clusters and those into hosts, and a name is found inside them", { "p.xml": PLATFORM }, async (editor) => {
  await editor.answer("Close");
  await editor.closed();
  assert.deepEqual([await titles(editor), await editor.counts()], [["north 90 hosts", "south 78 hosts"], [1, 0]]);
  await editor.page.getByRole("button", { name: "south 78" }).press("Enter");
  assert.deepEqual(await titles(editor), ["cat 70 hosts", "dog 8 hosts", "north 90 hosts", "south 78 hosts"]);
  assert.deepEqual(await editor.coveredLabels(), []);
  await editor.page.getByRole("button", { name: "cat 70" }).click({ modifiers: ["Shift"] });
  await editor.type("Cores", 2);
  assert.equal((await editor.model()).hosts.filter(({ cores }) => cores === 2).length, 70);

  await editor.find("bee-17");
  assert.equal(await editor.field("Name").inputValue(), "bee-17.north.example.org");
  await editor.icon("bee-17").locator(".tile").click({ trial: true });
  await editor.see(/^bee-17$/, "#canvas");
  await editor.press("Collapse all");
  assert.deepEqual(await editor.counts(), [1, 0]);
});

// Nothing in these hosts' names tells where they are.
const rack = (name, radical) => `<cluster id="${name}" prefix="n" suffix="" radical="${radical}" speed="1Gf" bw="1Gbps" lat="1us"/>`;
const ZONES = `<platform version="4.1"><zone id="world" routing="Full">
  <zone id="AS_east" routing="Full">${rack("old", "0-40,200")}${rack("new", "41-100")}</zone>
  <zone id="AS_west" routing="Full">${rack("lab", "101-170")}<host id="n171" speed="1Gf"/></zone></zone></platform>`;

scenario("the zones of a SimGrid platform are its groups, even after it is edited as text", { "p.xml": ZONES }, async (editor) => {
  await editor.answer("Close");
  await editor.closed();
  // The platform has no routes between its clusters, which the titles soon count as a problem.
  const sizes = async () => (await titles(editor)).map((title) => title.replace(/ hosts.*/, ""));
  assert.deepEqual(await sizes(), ["east 101", "west 71"]);
  await editor.press("Edit as text…");
  await editor.answer("Apply");
  await editor.closed();
  await editor.page.getByRole("button", { name: "east 101" }).click();
  assert.deepEqual(await sizes(), ["east 101", "new 60", "old 41", "west 71"]);
});

const CROWDED = ["a_rather_long_1", "a_rather_long_2", "a_rather_long_3"].map((name, index) => `HOST ${name} 1 0 AT ${80 * index} 0 SLAVE`);

scenario("names give way to icons and to each other", { "m.iconic": `VERSION 1\n${CROWDED.join("\n")}\nHOST under 1 0 AT 0 50 SLAVE\nHOST far 1 0 AT 400 0 SLAVE` }, async (editor) => {
  assert.deepEqual(await editor.coveredLabels(), []);
  assert.equal(await editor.page.locator(".name").filter({ visible: true }).count(), 5);
});

sharedScenario("Grid'5000 opens as its nine sites", { "g5k.xml": "simgrid/simgrid-v4.1-g5k.xml" }, async (editor) => {
  await editor.answer("Close");
  await editor.closed();
  const sites = (await titles(editor)).map((title) => title.split(" ")[0]);
  assert.deepEqual(sites, ["bordeaux", "grenoble", "lille", "lyon", "nancy", "orsay", "rennes", "sophia", "toulouse"]);
  assert.deepEqual(await editor.coveredLabels(), []);
  await editor.page.getByRole("button", { name: "lyon 135" }).click();
  await editor.see("capricorne", "#titles");
  await editor.see("sagittaire", "#titles");
});
