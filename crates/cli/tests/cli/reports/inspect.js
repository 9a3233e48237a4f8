// Replaces the body with the faults of layout in the pages that its frames hold.

/**
 * @param {Document} page
 * @returns {Generator<string>}
 */
function* faults(page) {
  const view = /** @type {Window} */ (page.defaultView);
  if (!page.querySelector("h1")) yield "the page did not load";
  for (const box of page.querySelectorAll("html, .table, pre, figure")) {
    if (box.scrollWidth > box.clientWidth + 1) yield `too wide: ${box.textContent?.slice(0, 60)}`;
  }
  for (const element of page.querySelectorAll("p, dt, dd, th, td, pre, h3, footer")) {
    for (const part of [null, "::before"]) {
      if (parseFloat(view.getComputedStyle(element, part).fontSize) < 10) yield `too small: ${element.textContent}`;
    }
  }
  for (const figure of page.querySelectorAll("figure")) {
    const shown = [...figure.children].filter((chart) => chart.checkVisibility());
    if (shown.length !== 1) yield `a figure shows ${shown.length} charts`;
    const edge = figure.getBoundingClientRect();
    for (const text of shown.flatMap((chart) => [...chart.querySelectorAll("text")])) {
      const { a, b } = /** @type {DOMMatrix} */ (text.getScreenCTM());
      const size = parseFloat(view.getComputedStyle(text).fontSize) * Math.hypot(a, b);
      const box = text.getBoundingClientRect();
      if (size < 10) yield `too small: ${text.textContent}`;
      if (box.left < edge.left || box.right > edge.right || box.bottom > edge.bottom) yield `cut off: ${text.textContent}`;
    }
  }
}

addEventListener("load", () => {
  const frames = [...document.querySelectorAll("iframe")];
  const found = frames.flatMap((frame) =>
    [...faults(/** @type {Document} */ (frame.contentDocument))].map((fault) => `${frame.title} at ${frame.width}: ${fault}\n`),
  );
  document.body.textContent = `${frames.length} pages, faults: [${found}]`;
});
