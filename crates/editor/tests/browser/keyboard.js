// Everything can be done with the keyboard alone.

import assert from "node:assert/strict";
import { scenario } from "./scenario.js";
import { gridOf } from "./support.js";

/** What has the focus, which must be in view and outlined. */
async function focused(editor) {
  const { name, isSeen } = await editor.page.evaluate(() => {
    const element = document.activeElement;
    const isOutlined = getComputedStyle(element).outlineStyle !== "none";
    return { name: element.ariaLabel ?? (element.id || (element.closest("label") ?? element).textContent), isSeen: element.checkVisibility() && isOutlined };
  });
  assert.ok(isSeen, `the focus on ${name.slice(0, 40)} cannot be seen`);
  return name;
}

async function tabTo(editor, name, key = "Tab") {
  for (let presses = 0; (await focused(editor)) !== name; presses++) {
    assert.ok(presses < 40, `Tab does not reach ${name}`);
    await editor.keys(key);
  }
}

scenario("a model is drawn, linked and run without a pointer", {}, async (editor) => {
  await editor.keys("m", "Enter", "h", "Enter", "h", "Enter");
  assert.deepEqual(await editor.coveredLabels(), []);
  await editor.keys("k");
  await editor.page.keyboard.type("mas");
  await editor.keys("Enter");
  await editor.closed();
  await editor.keys("Escape", "]", "}", "k");
  await editor.see("master1 now sends tasks to host1");
  assert.equal(await focused(editor), "Canvas");

  await tabTo(editor, "Host", "Shift+Tab");
  await editor.keys("Enter");
  const places = (await editor.model()).hosts.map(({ position }) => `${position.x} ${position.y}`);
  assert.equal(new Set(places).size, 4);
  await editor.keys("Delete", "F2", "Control+Enter");
  await editor.see("Simulated time with round-robin");
  assert.equal(await focused(editor), "Canvas");
});

scenario("a panel's keys do not reach the canvas, and the focus is never dropped", { "m.iconic": gridOf(4) }, async (editor) => {
  await editor.keys("]", "F2");
  const before = await editor.model();
  await tabTo(editor, "w0");
  await editor.keys("Backspace", "Delete", "ArrowLeft", "Control+x", "h");
  assert.deepEqual(await editor.model(), before);
  await editor.keys("Space");
  assert.equal(await focused(editor), "w0");
  await tabTo(editor, "None", "Shift+Tab");
  await editor.keys("Enter");
  assert.equal(await focused(editor), "None");

  await editor.keys("Escape");
  await tabTo(editor, "Undo", "Shift+Tab");
  await editor.keys("Enter", "Enter", "Enter");
  assert.deepEqual([await focused(editor), await editor.model()], ["Undo", before]);
  await editor.keys("F2", "Control+Enter");
  await editor.see("Simulated time");
  await tabTo(editor, "Show the report");
  await editor.keys("Enter");
  await editor.page.locator("iframe").waitFor();
  await editor.keys("Escape");
  await editor.closed();
  assert.equal(await focused(editor), "Show the report");
});
