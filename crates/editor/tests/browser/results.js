// An old result never passes for a new one.

import assert from "node:assert/strict";
import { scenario } from "./scenario.js";

const rules = (order) => `SCHEDULER Mine\nSTATIC\nTASK SCHEDULER: FIFO\nRESOURCE SCHEDULER: ${order}([PP])\n`;
const trace = (seconds) => [1, 2, 3].map((job) => `${job} 0 0 ${seconds} 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n`).join("");
const MODEL = `VERSION 1
HOST m 1000 0% MASTER fast.gsx HOST_LIST a b
HOST a 100 0% SLAVE
HOST b 160 0% SLAVE
LINK la 1e9 0 0% CONNECTS m a SPLIT
LINK lb 1e9 0 0% CONNECTS m b SPLIT
LOAD TRACE jobs.swf`;
const FILES = { "m.iconic": MODEL, "fast.gsx": rules("DECREASING"), "slow.gsx": rules("CRESCENT"), "jobs.swf": trace(10) };

scenario("a result is marked when its scheduler, seed or trace changes", FILES, async (editor) => {
  const run = async (button) => {
    await Promise.all([editor.page.waitForResponse(/runs\/start/), editor.press(button)]);
    await editor.see(/^Simulated time with Mine/);
    assert.equal(await editor.page.locator("#results .notice").count(), 0);
  };
  await run("Simulate");
  await editor.tab("Scheduler");
  await editor.field("Start from").selectOption("fast.gsx");
  await editor.see("It is saved in fast.gsx");
  await editor.field("Its slave").and(editor.page.locator("select")).selectOption("Lowest by a formula");
  await editor.press("Only save");
  await editor.see("Saved fast.gsx");
  await editor.tab("Results");
  await editor.see("fast.gsx has changed since this run");
  assert.ok(await editor.page.locator("#legend").isHidden());

  await run("Run again");
  await editor.type("Seed", 2);
  await editor.see("the seed has changed");
  await run("Run again");
  // Leaving the field makes a notice appear above the button that is being clicked.
  await editor.type("Seed", 3, undefined, null);
  await run("Run");
  editor.write("jobs.swf", trace(20));
  await editor.press("Show the report");
  await editor.see("jobs.swf has changed", "dialog");
});

scenario("two policies of one name both run, and are ranked as in the report", FILES, async (editor) => {
  await editor.tab("Results");
  for (const policy of ["fast.gsx", "slow.gsx", "round-robin"]) await editor.field(policy).check();
  await editor.press("Run");
  await editor.see("Ranked by mean turnaround");
  const ranked = await editor.page.locator(".rival span").allTextContents();
  // Three tasks take 13 s on `a` and 8.125 s on `b`. With all on `b`, the last ends sooner but the mean is later.
  assert.deepEqual(ranked, ["round-robin", "Mine (fast.gsx)", "Mine (slow.gsx)"]);
  await editor.press("Show the report");
  const table = editor.page.frameLocator("iframe").locator("table").filter({ hasText: "Mine (slow.gsx)" }).filter({ hasText: "urnaround" }).first();
  const text = await table.textContent();
  assert.deepEqual(ranked.toSorted((a, b) => text.indexOf(a) - text.indexOf(b)), ranked);
});
