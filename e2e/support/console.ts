import assert from "node:assert/strict";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { inspect } from "./inspect.ts";

/** A tab that arrives at `url` through sign-in. Each page that a click leads to is inspected. */
export async function consoleTab(
  browser: Browser,
  { url, key, name }: { url: string; key: string; name: string },
  options: BrowserContextOptions = {},
) {
  const page: Page = await browser.newPage({ locale: "en-US", ...options });
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("console", (message) => {
    // Chromium itself logs the status of a refused form.
    const isRefusal = /status of 4/.test(message.text()) && /\/do\//.test(message.location().url);
    if (message.type() === "error" && !isRefusal) faults.push(message.text());
  });

  let count = 0;
  async function check() {
    await page.waitForLoadState();
    await inspect(page, `${name}-${String(++count).padStart(2, "0")}`);
    assert.deepEqual(faults, []);
  }
  async function click(words: string) {
    const named = { name: words, exact: true };
    const target = page.getByRole("button", named).or(page.getByRole("link", named)).first();
    await Promise.all([page.waitForEvent("load"), target.click()]);
    await check();
  }
  const field = (label: string) =>
    page.getByLabel(new RegExp(`^${RegExp.escape(label)}( \\(.*\\))?$`)).last();

  await page.goto(url);
  await page.getByLabel("Your key").fill(key);
  await click("Sign in");
  return {
    page,
    check,
    field,
    async click(...steps: string[]) {
      for (const words of steps) await click(words);
    },
    /** By label. A list's option is chosen by its words. */
    async fill(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) {
        const isList = await field(label).evaluate(({ tagName }) => tagName === "SELECT");
        await (isList ? field(label).selectOption({ label: value }) : field(label).fill(value));
      }
    },
    async sees(words: RegExp) {
      assert.match((await page.locator("main").innerText()).replace(/\s+/g, " "), words);
    },
  };
}
