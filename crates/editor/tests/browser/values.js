// A typed value reaches the model whole, or not at all.

import assert from "node:assert/strict";
import { scenario } from "./scenario.js";
import { gridOf } from "./support.js";

scenario("a refused value changes nothing, stays in view, and stops saving and running", { "m.iconic": gridOf(4) }, async (editor) => {
  const before = await editor.model();
  await editor.select("w0");
  await editor.type("Power", "1,500", undefined, "Tab");
  await editor.type("Name", "w1", undefined, "Tab");
  await editor.tab("Load");
  await editor.type("Tasks", "10,000", undefined, "Tab");
  await editor.see("as 10000", "#load");
  await editor.select("boss");
  for (const text of ["1,500", "w1", "10,000"]) await editor.see(`“${text}” was not taken`, "#problems");

  await editor.press("Save");
  await editor.see("Nothing was saved");
  await editor.see("Write 1500 or 1.500", "#settings");
  assert.equal(await editor.field("Power").inputValue(), "1,500");
  await editor.press("Simulate");
  await editor.see("Nothing was run");
  assert.deepEqual([await editor.model(), editor.read("m.iconic")], [before, gridOf(4)]);

  await editor.type("Power", "1500");
  await editor.field("Name").press("Escape");
  await editor.page.locator("#problems").getByText("10,000").click();
  await editor.keys("Escape");
  await editor.see("No problems");
  await editor.select("w0");
  await editor.type("Cores", "12", undefined, "Control+s");
  await editor.see("Saved m.iconic");
  assert.match(editor.read("m.iconic"), /HOST w0 1500 0% CORES 12[^]*TASKS 100 /);
});

scenario("a field reads a number as a file's reader does", { "m.iconic": gridOf(4) }, async (editor) => {
  const fromFile = (latency) => {
    editor.write("n.iconic", `VERSION 1 CLUSTER c 1 1 1 ${latency} rr`);
    try {
      return Number(editor.gridloom("model", "convert", "n.iconic", "-", "--to", "iconic").split(" ")[5]);
    } catch {
      return "refused";
    }
  };
  await editor.select("net0");
  for (const text of ["0,05", "1,500", "1.500", "2e-3", ",5", "7ms", "1,5h", "1h30m", "0x10", "1,000,000", "1.2.3", "5x", "Infinity"]) {
    await editor.type("Latency", text);
    const refused = (await editor.field("Latency").getAttribute("aria-invalid")) === "true";
    assert.equal(refused ? "refused" : (await editor.model()).internets[0].latency, fromFile(text), text);
  }
});
