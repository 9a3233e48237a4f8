// Saving goes to the file that was opened, and loses nothing untold.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fixture, scenario } from "./scenario.js";
import { gridOf } from "./support.js";

const SITES = { "sites.xml": fixture("two-sites.xml"), "tasks.xml": fixture("two-sites_deployment.xml") };

scenario("a SimGrid platform is opened as the user says, and saved elsewhere by default", SITES, async (editor) => {
  await editor.field("Deployment").selectOption("tasks.xml");
  await editor.see("The master is front");
  await editor.type("Master", "nobody", undefined, "Tab");
  await editor.see("is not a host of the platform");
  await editor.type("Master", "solo", undefined, "Tab");
  await editor.see("The master is solo");
  await editor.answer("Close");
  await editor.closed();

  await editor.select("desk");
  await editor.type("Power", 77, undefined, "Control+s");
  for (const loss of ["zones", "clusters", "routers", "routes between workers"]) await editor.see(loss, "dialog");
  assert.doesNotMatch(await editor.page.locator("dialog").textContent(), /positions|only written beside/);
  await editor.keys("Enter");
  assert.equal(await editor.page.getByLabel("File name").inputValue(), "sites.iconic");
  await editor.answer("Save");
  await editor.see("Saved sites.iconic");
  assert.equal(editor.read("sites.xml"), SITES["sites.xml"]);
  assert.match(editor.read("sites.iconic"), /HOST desk 77 /);
});

const IN_MEGA_UNITS = `<platform_description version="1"><cpu name="a" power="30000.0"/><cpu name="b" power="30000.0"/>
  <network_link name="l" bandwidth="10.0" latency="0.01"/>
  <route src="a" dst="b"><route_element name="l"/></route><route src="b" dst="a"><route_element name="l"/></route></platform_description>`;

scenario("a platform that iSPD wrote opens in iSPD's units, unless the user says otherwise", { "p.xml": IN_MEGA_UNITS }, async (editor) => {
  await editor.see("of up to 30,000 MFlop/s");
  await editor.field("Bare numbers").selectOption("As SimGrid reads them");
  await editor.see("of up to 0.03 MFlop/s");
  await editor.answer("Close");
  await editor.page.reload();
  await editor.see("0.03 MFlop/s", ".icon");
});

const LATER_ISPD = `<system version="2.1"><machine id="a" power="5"><position x="1" y="2"/><icon_id global="0" local="0"/>
  <characteristic><process number="1" power="5"/><memory size="8"/><hard_disk size="9"/></characteristic></machine></system>`;

scenario("what the reader dropped is listed before the file is replaced, and asked once", { "m.imsx": LATER_ISPD }, async (editor) => {
  await editor.press("Save");
  for (const loss of ["memory", "disks"]) await editor.see(loss, "dialog");
  assert.equal(editor.read("m.imsx"), LATER_ISPD);
  await editor.answer("Save anyway");
  await editor.see("Saved m.imsx");
  await editor.select("a");
  await editor.type("Power", 6, undefined, "Control+s");
  await editor.page.getByText("m.imsx", { exact: true }).waitFor();
  assert.match(editor.read("m.imsx"), /power="6.0"/);
});

const RULES = "SCHEDULER Mine\nSTATIC\nTASK SCHEDULER: FIFO\nRESOURCE SCHEDULER: FIFO\n";

scenario("a save goes to the file that was opened, and a double click saves once", { "m.iconic": gridOf(4), "Mine.gsx": RULES, "Mine-v2.gsx": RULES }, async (editor) => {
  const twice = (name) => editor.page.getByRole("button", { name, exact: true }).evaluate((button) => [button.click(), button.click()]);
  await editor.tab("Scheduler");
  await editor.field("Start from").selectOption("Mine-v2.gsx");
  await editor.see("It is saved in Mine-v2.gsx");
  await editor.type("Per slave", 3);
  await twice("Save and use");
  await editor.see("Mine-v2.gsx", ".icon");
  assert.equal(editor.read("Mine.gsx"), RULES);
  assert.match(editor.read("Mine-v2.gsx"), /RESTRICT 3/);

  await editor.field("Start from").selectOption("Mine.gsx");
  await editor.see("It is saved in Mine.gsx");
  await editor.type("Name", "Other");
  await editor.press("Only save");
  await editor.see("Saved Other.gsx");
  assert.ok(editor.read("Mine.gsx") === RULES && existsSync(join(editor.folder, "Other.gsx")));

  await twice("Save");
  await editor.see("Saved m.iconic");
  await editor.see("No problems");
  assert.equal(await editor.page.locator("dialog").count(), 0);
});
