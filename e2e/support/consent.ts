import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import type { Page } from "playwright-core";

/** Opens a page that asks for a sign-in, and comes back to it. */
export async function openSignedIn(page: Page, url: string, key: string) {
  await page.goto(url);
  await page.getByLabel("Your key").fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL(({ pathname }) => pathname !== "/sign-in");
}

/** The URL of an OAuth client's callback on loopback, for the length of test `t`. */
export async function startCallback(t: TestContext) {
  const server = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end("Connected"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
}
