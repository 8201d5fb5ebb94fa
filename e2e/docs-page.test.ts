import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { startDevServer } from "./support/dev-server.ts";

/** Set SCREENSHOTS to a folder to see what the test saw. */
async function photograph(target, name) {
  if (process.env.SCREENSHOTS)
    await target.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

test("a person authorises and places an order on /docs, which asks no other host", async (t) => {
  const server = await startDevServer();
  t.after(() => server.stop());
  const browser = await launchBrowser(t);

  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const [errors, origins] = [[], new Set()];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => origins.add(new URL(request.url()).origin));

  await page.goto(`${server.url}/docs`);
  await page.getByRole("button", { name: "Authorize" }).first().waitFor();
  await photograph(page, "docs");
  await page.getByRole("button", { name: "Authorize" }).first().click();
  await page.locator(".modal-ux input").fill(server.keys.agent);
  await page.locator(".modal-ux button.authorize").click();
  await page.locator(".modal-ux button.btn-done").click();

  const operation = page.locator("#operations-orders-createOrder");
  await operation.locator(".opblock-summary-control").click();
  await operation.getByRole("button", { name: "Execute" }).click();
  const answer = operation.locator(".live-responses-table .response");
  assert.equal(await answer.locator(".response-col_status").innerText(), "201");
  assert.match(await answer.innerText(), /"status": "pending"/);
  await photograph(answer, "order");

  await page.getByRole("link", { name: "Errors", exact: true }).click();
  await photograph(page, "errors");
  await page.getByRole("link", { name: "INSUFFICIENT_STOCK" }).click();
  assert.equal(await page.locator("h1").innerText(), "Insufficient stock");
  await photograph(page, "error");

  assert.deepEqual(errors, []);
  assert.deepEqual([...origins], [server.url]);
});
