// Declares tests that share one browser.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, withEditor } from "./support.js";

const browser = await launch();
after(() => browser.close());

export const scenario = (name, files, use) => test(name, () => withEditor(browser, files, use));

export const fixture = (name) => readFileSync(new URL(`../../../../fixtures/models/${name}`, import.meta.url), "utf8");

/** As `scenario`, with other people's files, each given by its path under the shared data. */
export function sharedScenario(name, paths, use) {
  const shared = process.env.GRIDLOOM_SHARED;
  const files = () => Object.fromEntries(Object.entries(paths).map(([file, path]) => [file, readFileSync(join(shared, "data", path))]));
  return test(name, { skip: !shared && "needs GRIDLOOM_SHARED" }, () => withEditor(browser, files(), use));
}
