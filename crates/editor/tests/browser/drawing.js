// Drawing a model, running it and saving it.

import assert from "node:assert/strict";
import { scenario, sharedScenario } from "./scenario.js";
import { gridOf } from "./support.js";

scenario("the paper's cluster, drawn from nothing, takes 1.55 s here and on the command line", {}, async (editor) => {
  await editor.place("Cluster", [500, 300]);
  for (const [label, value] of Object.entries({ Nodes: 8, Power: 768.9, Bandwidth: 100, Latency: 0.01 })) await editor.type(label, value);
  await editor.tab("Load");
  await editor.type("Tasks", 20);
  await editor.field("Arrivals").selectOption("All at once");
  await editor.type("Each", 384.45, editor.group("Work"));
  await editor.type("Each", 0.001, editor.group("Data sent"));
  await editor.press("Simulate");
  assert.equal(await editor.page.locator(".headline").textContent(), "1.55 s");
  await editor.see("81% busy", ".icon");

  await editor.press("Show the report");
  await editor.page.frameLocator("iframe").getByText("1.55 s").first().waitFor();
  await editor.answer("Close");
  await editor.saveAs("paper.iconic");
  await editor.see("Saved paper.iconic");
  const result = JSON.parse(editor.gridloom("grid", "paper.iconic", "--json"));
  assert.deepEqual([result.completed, result.simulated_time_s.toFixed(3)], [20, "1.550"]);
});

scenario("linking, problems, duplicating, deleting, undo and redo", {}, async (editor) => {
  const { page } = editor;
  await editor.place("Master", [400, 200]);
  await editor.place("Internet", [400, 350]);
  await page.keyboard.press("h");
  await page.mouse.click(300, 500);
  await editor.icon("master1").locator(".badge.error").waitFor();
  await page.locator("#problems").getByText("master1").first().click();
  assert.equal(await editor.field("Name").inputValue(), "master1");

  await editor.link("host1", "internet1");
  await editor.link("master1", "internet1");
  await editor.see("No problems");
  assert.equal(await page.locator(".badge").count(), 0);
  await editor.select("host1");
  await page.keyboard.press("Control+d");
  await editor.type("Name", "fast");
  await editor.tab("Iconic text");
  await editor.see(/HOST_LIST host1 fast\b/, "#iconic");
  await editor.see(/CONNECTS fast internet1 SPLIT/, "#iconic");
  await editor.tab("Queueing text");
  await editor.see(/SERVICE_CENTERS[^]*cs_fast/, "#queueing");

  await editor.select("internet1");
  await page.keyboard.press("Delete");
  assert.deepEqual(await editor.counts(), [3, 0]);
  await page.keyboard.press("Control+z");
  assert.deepEqual(await editor.counts(), [4, 3]);
  // All the letters of one name are one step.
  await page.keyboard.press("Control+z");
  assert.equal(await editor.icon("host2").count(), 1);
  await page.keyboard.press("Control+Shift+z");
  assert.equal(await editor.icon("fast").count(), 1);
});

scenario("moving, box selection, panning and zooming", { "m.iconic": gridOf(5) }, async (editor) => {
  const { page } = editor;
  const [first, second, third] = [await editor.at("w0"), await editor.at("w1"), await editor.at("w2")];
  const shifted = ([x, y], dx, dy) => [x + dx, y + dy];
  await page.keyboard.down("Shift");
  await editor.drag(shifted(first, -60, -40), shifted(second, 40, 40));
  await page.keyboard.up("Shift");
  await editor.type("Cores", 4);
  await editor.drag(first, shifted(first, -100, 30));
  assert.deepEqual([await editor.at("w1"), await editor.at("w2")], [shifted(second, -100, 30), third]);
  assert.equal(await page.locator(".icon").getByText("4 × 1,000 MFlop/s").count(), 2);

  await editor.drag([150, 100], [190, 80]);
  const panned = await editor.at("w2");
  assert.deepEqual(panned, shifted(third, 40, -20));
  await page.mouse.move(...panned);
  await page.mouse.wheel(0, -270);
  await editor.see("150%", "#view");
  assert.deepEqual((await editor.at("w2")).map(Math.round), panned.map(Math.round));
});

scenario("unsaved work survives a reload, and a file changed elsewhere is not overwritten", { "m.iconic": gridOf(4) }, async (editor) => {
  await editor.select("w0");
  await editor.type("Power", 4321);
  await editor.page.reload();
  await editor.see("4,321 MFlop/s", ".icon");
  await editor.see("m.iconic (unsaved)");

  editor.write("m.iconic", gridOf(6));
  await editor.page.keyboard.press("Control+s");
  await editor.see("was changed elsewhere");
  await editor.page.keyboard.press("Enter");
  await editor.page.locator("dialog").waitFor({ state: "detached" });
  assert.equal(editor.read("m.iconic"), gridOf(6));
  await editor.press("Save");
  await editor.answer("Replace it");
  await editor.see("Saved m.iconic");
  assert.match(editor.read("m.iconic"), /HOST w0 4321/);
});

scenario("an icon named like markup stays text everywhere", { "m.iconic": gridOf(4) }, async (editor) => {
  const { page } = editor;
  const name = "<img src=x onerror=alert(1)>";
  await editor.select("w0");
  await editor.type("Name", name);
  await editor.type("Power", 0);
  await editor.see(name, "#problems");
  await editor.type("Power", 5);
  await editor.select("boss");
  await editor.see(name, "#settings");
  await editor.tab("Iconic text");
  await editor.see(name, "#iconic");
  assert.equal(await page.locator(".icon title").filter({ hasText: name }).count(), 1);
  await editor.press("Simulate");
  await editor.press("Show the report");
  const report = page.frameLocator("iframe");
  await report.getByText(name).first().waitFor({ state: "attached" });
  assert.deepEqual([await page.locator("img[onerror]").count(), await report.locator("img").count()], [0, 0]);
});

scenario("a scheduler from the form is saved, used and compared", {}, async (editor) => {
  await editor.press("Start from an example");
  await editor.tab("Scheduler");
  await editor.type("Name", "Fastest");
  await editor.field("Its slave").and(editor.page.locator("select")).selectOption("Highest by a formula");
  await editor.type("Formula", "[NOPE]");
  await editor.see("in the formula for the slave");
  await editor.field("Formula").fill("");
  await editor.page.getByRole("button", { name: "[PP]" }).click();
  await editor.press("Save and use");
  await editor.see("Fastest.gsx", ".icon");
  assert.match(editor.read("Fastest.gsx"), /RESOURCE SCHEDULER: DECREASING\(\[PP\]\)/);

  await editor.tab("Results");
  await editor.field("round-robin").check();
  await editor.press("Run");
  await editor.see("Simulated time with Fastest");
  await editor.icon("host1").getByText(/^0% busy$/).waitFor();
  await editor.page.locator(".rival").filter({ hasText: "round-robin" }).click();
  await editor.icon("host1").getByText(/^(9\d|100)% busy$/).waitFor();
  await editor.select("host1");
  await editor.type("Power", 9);
  await editor.page.locator("#legend").waitFor({ state: "hidden" });
});

const TRACE = [1, 2, 3].map((job) => `${job} 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n`).join("");

scenario("loads per master and from a trace run, and a long run is cancelled", { "m.iconic": gridOf(4), "jobs.swf": TRACE }, async (editor) => {
  const completed = async (count) => {
    await editor.press("Simulate");
    await editor.page.locator("dt:text('Tasks completed') + dd").getByText(String(count), { exact: true }).waitFor();
    await editor.tab("Load");
  };
  await editor.tab("Load");
  await editor.field("Kind").selectOption("Random tasks per master");
  await editor.type("Tasks", 7);
  await editor.press("Add a set of tasks");
  await completed(107);
  await editor.field("Kind").selectOption("A trace file");
  await editor.press("Choose a trace…");
  await editor.page.getByRole("button", { name: "jobs.swf" }).dblclick();
  await editor.page.locator("dialog").waitFor({ state: "detached" });
  await completed(3);

  await editor.field("Kind").selectOption("Random tasks");
  await editor.field("Arrivals").selectOption("One by one (Poisson)");
  await editor.type("Tasks", 5e9);
  await editor.press("Simulate");
  await editor.see("of 5,000,000,000 tasks");
  await editor.press("Cancel");
  await editor.see("The run was cancelled");
});

scenario("among 1,000 icons, a drag touches only the icon and its link", { "m.iconic": gridOf(1000) }, async (editor) => {
  const { page } = editor;
  await editor.press("Expand all");
  assert.deepEqual(await editor.counts(), [1000, 999]);
  await editor.see("No problems");
  const [x, y] = await editor.centre(page.locator(".icon .tile").nth(500));
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 10, y);
  await page.evaluate(() => {
    window.touched = new Set();
    const note = (changes) => changes.forEach(({ target }) => window.touched.add(target));
    new MutationObserver(note).observe(document.body, { subtree: true, attributes: true, childList: true });
  });
  await page.mouse.move(x + 90, y + 40, { steps: 20 });
  const touched = await page.evaluate(() => [...window.touched].map((element) => element.classList[0]));
  assert.deepEqual(touched.sort(), ["icon", "reach", "wire"]);
});

const FIFTY = "ispd/v1.3/50machines.imsx";

sharedScenario("iSPD's 50 machines open, change and save with nothing lost", { "m.imsx": FIFTY, "before.imsx": FIFTY }, async (editor) => {
  const original = editor.read("m.imsx");
  if (await editor.page.locator("dialog").count()) await editor.answer("Close");
  assert.deepEqual(await editor.counts(), [original.match(/<machine /g).length, original.match(/<link /g).length]);
  assert.deepEqual(await editor.coveredLabels(), []);
  await editor.select("icon8");
  await editor.type("Power", 12345);
  await editor.press("Save");
  await editor.see("Saved m.imsx");
  const [before, saved] = ["before", "m"].map((name) => {
    editor.gridloom("model", "convert", `${name}.imsx`, `${name}.iconic`);
    return editor.read(`${name}.iconic`);
  });
  assert.notEqual(saved, before);
  assert.equal(saved, before.replace(/(HOST icon8 )33000/, "$112345"));
});
