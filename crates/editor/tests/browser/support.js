// Starts `gridloom edit` in a scratch folder, and drives its page as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

function builtBinary() {
  const args = ["build", "--quiet", "-p", "gridloom-cli", "--message-format", "json-render-diagnostics"];
  const lines = execFileSync("cargo", args, { encoding: "utf8", maxBuffer: 1 << 26 }).trim().split("\n");
  return lines.map((line) => JSON.parse(line).executable).findLast(Boolean);
}

const binary = process.env.GRIDLOOM_BIN ? resolve(process.env.GRIDLOOM_BIN) : builtBinary();

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  const executablePath = process.env.GRIDLOOM_CHROMIUM ?? onPath;
  assert.ok(executablePath, "install chromium, or set GRIDLOOM_CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `use` on an editor that has opened the first of `files`. Any error in the page fails it. */
export async function withEditor(browser, files, use) {
  const folder = mkdtempSync(join(tmpdir(), "gridloom-editor-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const args = ["edit", "--json", "--port", "0", ...Object.keys(files).slice(0, 1)];
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 } });
  context.setDefaultTimeout(20_000);
  const server = spawn(binary, args, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  try {
    await once(server, "spawn");
    let printed = "";
    for await (const line of createInterface(server.stdout)) if ((printed += line).endsWith("}")) break;
    const { url } = JSON.parse(printed);
    const faults = [];
    const newTab = async () => {
      const page = await context.newPage();
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("dialog", (dialog) => faults.push(`a script opened a dialog: ${dialog.message()}`));
      page.on("request", (request) => request.url().startsWith(url) || faults.push(`fetched ${request.url()}`));
      await page.goto(url);
      return new Driver(page, folder, newTab);
    };
    const editor = await newTab();
    await editor.page.locator(args.length > 4 ? ".icon" : "#welcome").first().waitFor();
    await use(editor);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
    server.kill();
    rmSync(folder, { recursive: true });
  }
}

class Driver {
  constructor(page, folder, newTab) {
    Object.assign(this, { page, folder, newTab });
  }

  read = (name) => readFileSync(join(this.folder, name), "utf8");
  write = (name, content) => writeFileSync(join(this.folder, name), content);
  gridloom = (...args) => execFileSync(binary, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });

  icon = (name) => this.page.locator(".icon").filter({ has: this.page.getByText(name, { exact: true }) });
  press = (name, within = this.page) => within.getByRole("button", { name, exact: true }).click();
  answer = (name) => this.press(name, this.page.locator("dialog").last());
  tab = (name) => this.page.getByRole("tab", { name }).click();
  field = (label, within = this.page) => within.getByLabel(label, { exact: true }).filter({ visible: true });
  group = (name) => this.page.getByRole("group", { name });
  see = (text, selector = "body") => this.page.locator(selector).getByText(text).filter({ visible: true }).first().waitFor();

  /** Types key by key, and ends with `last`. */
  async type(label, text, within, last = "Enter") {
    await this.field(label, within).click({ clickCount: 3 });
    await this.page.keyboard.type(String(text));
    if (last) await this.page.keyboard.press(last);
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The model as the page holds it. */
  model = () => this.page.evaluate(async () => (await import("./js/store.js")).state.model);
  closed = () => this.page.locator("dialog").first().waitFor({ state: "detached" });

  async find(name) {
    await this.press("Find…");
    await this.page.keyboard.type(name);
    await this.keys("Enter");
    await this.closed();
  }

  async open(name) {
    await this.press("Open…");
    await this.page.getByLabel("File name").fill(name);
    await this.answer("Open");
    await this.see(name, "#bar");
  }

  /** The names and group titles in view that an icon, another name or a control lies on. */
  coveredLabels = () => this.page.evaluate(() => {
    const boxes = (selector) => [...document.querySelectorAll(selector)]
      .map((element) => ({ element, box: element.getBoundingClientRect() }))
      .filter(({ element, box }) => box.width > 0 && !element.matches(".unseen"));
    const labels = boxes(".icon text, #titles button");
    const others = [...labels, ...boxes(".icon .tile, #view, #hint, #group-tools")];
    const overlap = (a, b) => Math.min(Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
    const covers = (other, label) => other !== label && !label.element.closest(".icon")?.contains(other.element) && overlap(other.box, label.box) > 1;
    return labels.filter((label) => others.some((other) => covers(other, label))).map(({ element }) => element.textContent);
  });

  async centre(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  at = (name) => this.centre(this.icon(name).locator(".tile"));

  async select(name) {
    await this.page.mouse.click(...(await this.at(name)));
  }

  async drag(from, to, steps = 4) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps });
    await this.page.mouse.up();
  }

  async place(label, to) {
    await this.drag(await this.centre(this.page.locator("#palette").getByRole("button", { name: label })), to);
  }

  async link(from, to) {
    await this.page.mouse.move(...(await this.at(from)));
    await this.drag(await this.centre(this.page.locator("#handle")), await this.at(to));
  }

  async saveAs(name) {
    await this.press("Save as…");
    await this.page.getByLabel("File name").fill(name);
    await this.answer("Save");
  }

  async counts() {
    return [await this.page.locator(".icon").count(), await this.page.locator(".link").count()];
  }
}

/** The iconic text of a master whose workers hang, thirty at a time, from internet nodes. */
export function gridOf(icons) {
  const hubs = Math.ceil((icons - 1) / 31);
  const workers = Array.from({ length: icons - 1 - hubs }, (_, index) => `w${index}`);
  const junctions = Array.from({ length: hubs }, (_, index) => `net${index}`);
  return [
    "VERSION 1",
    `HOST boss 1000 0% MASTER workqueue LMAQ ${workers.join(" ")}`,
    ...workers.map((name) => `HOST ${name} 1000 0% SLAVE`),
    ...junctions.map((name) => `INET ${name} 100 0.01 0%`),
    ...junctions.map((name) => `LINK to_${name} 100 0.01 0% CONNECTS boss ${name} SPLIT`),
    ...workers.map((name, index) => `LINK to_${name} 100 0.01 0% CONNECTS net${index % hubs} ${name} SPLIT`),
    "LOAD RANDOM TASKS 100 WORK 1000 DATA 1",
  ].join("\n");
}
