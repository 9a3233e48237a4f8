// Frame times while an icon is dragged, among 1,000 icons and among 10.

import { gridOf, launch, withEditor } from "./support.js";

const MOVES = 150;
const browser = await launch();

/** The median and 95th percentile of the time between frames, and the page's CPU time a move, in ms. */
async function frameTimes(icons, zoomed) {
  let times, work;
  await withEditor(browser, { "m.iconic": gridOf(icons) }, async (editor) => {
    const { page } = editor;
    await editor.see("No problems");
    if (icons > 150) await editor.press("Expand all");
    const [x, y] = await editor.centre(page.locator(".icon .tile").nth(icons / 2));
    await page.mouse.move(x, y);
    while (zoomed && parseInt(await page.locator("#zoom").textContent()) < 60) await page.mouse.wheel(0, -100);
    await page.mouse.down();
    await page.evaluate(() => {
      window.frames_ = [];
      const note = (time) => window.frames_.push(time) && requestAnimationFrame(note);
      requestAnimationFrame(note);
    });
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    const cpu = async () => (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
    const before = await cpu();
    for (let move = 0; move < MOVES; move++) await page.mouse.move(x + 120 * Math.sin(move / 6), y + 80 * Math.cos(move / 6));
    work = (1000 * ((await cpu()) - before)) / MOVES;
    const stamps = await page.evaluate(() => window.frames_);
    times = stamps.slice(1).map((time, index) => time - stamps[index]).sort((a, b) => a - b);
  });
  return [...[0.5, 0.95].map((share) => times[Math.floor(share * times.length)]), work];
}

const small = await frameTimes(10, false);
for (const [name, [median, p95, work]] of [
  ["10 icons", small],
  ["1,000 icons, all in view", await frameTimes(1000, false)],
  ["1,000 icons, zoomed in", await frameTimes(1000, true)],
]) {
  console.log(`${name}: median ${median.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms a frame, ${(median / small[0]).toFixed(2)}x of 10 icons`);
  console.log(`  main thread: ${work.toFixed(1)} ms of CPU a move, ${(work / small[2]).toFixed(2)}x of 10 icons`);
}
await browser.close();
