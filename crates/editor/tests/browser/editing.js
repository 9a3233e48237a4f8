// Cutting, pasting, duplicating and deleting do what they say.

import assert from "node:assert/strict";
import { fixture, scenario } from "./scenario.js";

const EVERYTHING = fixture("everything.iconic").replaceAll("big", "gpu-a100");

scenario("what is cut comes back whole, and a deletion says what went with it", { "m.iconic": EVERYTHING }, async (editor) => {
  const before = await editor.model();
  for (const name of ["portal", "gpu-a100", "old pc", "wan"]) {
    await editor.select(name);
    await editor.keys("Control+x");
    assert.equal(await editor.icon(name).count(), 0);
    await editor.keys("Control+v");
    assert.deepEqual(await editor.model(), before, name);
  }
  await editor.find("modem");
  await editor.keys("Delete");
  await editor.see("This also deleted 1 given route");
});

scenario("a duplicated SimGrid host has its own link and its routes", { "m.xml": fixture("two-sites.xml") }, async (editor) => {
  await editor.answer("Close");
  await editor.closed();
  await editor.select("n7.lab");
  await editor.keys("Control+d");
  await editor.saveAs("m.iconic");
  await editor.see("Saved m.iconic");
  assert.match(editor.read("m.iconic"), /ROUTE front n8.lab BOTH VIA lan campus near_backbone BACK near_link_8\n/);
  assert.equal(JSON.parse(editor.gridloom("model", "check", "m.iconic", "--json")).masters[0].slaves, 9);
});

const WITH_TASK_SETS = EVERYTHING.replace(/LOAD RANDOM[^]*/, "LOAD MACHINE annex TASKS 5 WORK 9 DATA 1\nportal TASKS 7 WORK 9 DATA 1\nSUBMIT TO annex portal\nOUTAGE \"old pc\" DOWN 1 2");

scenario("after random edits, undoing restores the model, and so does cutting and pasting", { "m.iconic": WITH_TASK_SETS }, async (editor) => {
  const faults = await editor.page.evaluate(async () => {
    const [{ canUndo, commit, redo, select, state, undo }, { addLink, rename }, { iconsOf, itemsOf }, { placeInView }] =
      await Promise.all(["store", "edits", "model", "canvas/keyboard"].map((name) => import(`./js/${name}.js`)));
    let seed = 1;
    const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
    const pick = (list) => list[random(list.length)];
    const press = (key, ctrlKey = false) => document.getElementById("canvas").dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey, bubbles: true }));
    const selectSome = () => select(Array.from({ length: 1 + random(3) }, () => pick(itemsOf(state.model)).id));
    const edits = [
      () => placeInView(pick(["host", "master", "cluster", "internet"])),
      () => [addLink(state.model, pick(iconsOf(state.model)).name, pick(iconsOf(state.model)).name), commit()],
      () => [rename(state.model, pick(itemsOf(state.model)), `n${random(1e6)}.x`), commit()],
      () => press("d", true),
      () => press("ArrowLeft"),
      () => iconsOf(state.model).length > 4 && press("Delete"),
      () => press("c", true) || press("v", true),
    ];
    const text = () => JSON.stringify(state.model);
    const [found, first] = [[], text()];
    for (let round = 0; round < 12; round++) {
      for (let step = 0; step < 10; step++) {
        selectSome();
        pick(edits)();
        const before = text();
        selectSome();
        press("x", true);
        if (text() === before) found.push(`round ${round}, step ${step}: nothing was cut`);
        press("v", true);
        if (text() !== before) found.push(`round ${round}, step ${step}: ${before} became ${text()}`);
      }
      const last = text();
      let steps = 0;
      for (; canUndo(); steps++) undo();
      if (text() !== first) found.push(`round ${round}: undo`);
      for (let step = 0; step < steps; step++) redo();
      if (text() !== last) found.push(`round ${round}: redo`);
      while (canUndo()) undo();
    }
    return found;
  });
  assert.deepEqual(faults, []);
});
