// Unsaved work survives whatever happens in another tab.

import assert from "node:assert/strict";
import { scenario } from "./scenario.js";
import { gridOf } from "./support.js";

async function setPower(editor, power) {
  await editor.page.bringToFront();
  await editor.select("w0");
  await editor.type("Power", power);
}

scenario("each tab keeps its own draft, and each is offered back", { "a.iconic": gridOf(4), "b.iconic": gridOf(5) }, async (first) => {
  await setPower(first, 111);
  const [second, third] = [await first.newTab(), await first.newTab()];
  await setPower(second, 222);
  await third.page.bringToFront();
  await third.open("b.iconic");
  await third.closed();
  await setPower(third, 333);
  await first.page.reload();
  await first.see("111 MFlop/s", ".icon");
  await first.page.waitForFunction(() => localStorage.length === 3);
  for (const tab of [first, second, third]) await tab.page.close();

  const powers = [];
  for (const waiting of [3, 2, 1]) {
    const tab = await first.newTab();
    const restore = tab.page.getByRole("button", { name: "Restore" });
    await restore.first().waitFor();
    assert.equal(await restore.count(), waiting);
    await restore.first().click();
    await tab.see("Your unsaved work is back");
    powers.push(`${await tab.page.locator("#file").textContent()} ${(await tab.model()).hosts[1].power}`);
  }
  assert.deepEqual(powers.sort(), ["a.iconic (unsaved) 111", "a.iconic (unsaved) 222", "b.iconic (unsaved) 333"]);
});

scenario("a draft that the first release stored is offered back", { "a.iconic": gridOf(4) }, async (editor) => {
  await editor.page.evaluate(async () => {
    const { session, model, file } = (await import("./js/store.js")).state;
    const hosts = model.hosts.map((host) => ({ ...host, power: 444 }));
    localStorage.setItem(JSON.stringify(["gridloom", session.folder, session.file]), JSON.stringify({ version: 1, file, model: { ...model, hosts } }));
  });
  const tab = await editor.newTab();
  await tab.press("Restore");
  await tab.see("444 MFlop/s", ".icon");
});

scenario("typing in the text is not discarded unasked, by a reload or by Escape", { "a.iconic": gridOf(4) }, async (editor) => {
  await editor.press("Edit as text…");
  await editor.field("Model text").press("Control+End");
  await editor.page.keyboard.type("HOST extra 5 0 SLAVE");
  await editor.page.reload();
  assert.match(await editor.field("Model text").inputValue(), /HOST extra 5 0 SLAVE$/);
  await editor.keys("Escape");
  await editor.see("Discard your typing?");
  await editor.keys("Escape");
  await editor.page.getByText("Discard your typing?").waitFor({ state: "detached" });
  await editor.answer("Apply");
  await editor.icon("extra").waitFor();
});
