import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { api } from "../../src/app.ts";
import { newSecret } from "../../src/core/access/secret.ts";
import { findSession } from "../../src/sign-in/session.ts";
import { createWorker } from "../../src/worker.ts";
import { newBrowser, signedIn } from "../support/browser.ts";
import { stopClock } from "../support/clock.ts";
import { runCron } from "../support/cron.ts";
import { deployment, send, tally, times } from "../support/http.ts";
import { asAdmin, newOwner } from "../support/keys.ts";
import { logLines } from "../support/logs.ts";
import { rpc } from "../support/mcp.ts";
import { countRows } from "../support/rows.ts";

const whoAmI = {
  routes: (app) => app.get("/who", async (c) => c.json((await findSession(c))?.grant ?? null)),
};
const site = deployment({}, createWorker({ ...api, resources: [...api.resources, whoAmI] }));
const grantOf = async (browser) => JSON.parse((await browser.get("/who")).text);
const sessionsOf = async ({ id }) =>
  (await env.DB.prepare("select * from sessions where key_id = ?").bind(id).all()).results;

test("the page has one password field and a button", async () => {
  const { text } = await newBrowser().get("/sign-in");
  expect(text.match(/<input[^>]*>/g)).toEqual([expect.stringContaining('type="password"')]);
  expect(text).toContain(">Sign in</button>");
});

test("the key is in neither the cookie nor the log, and the cookie is not stored", async () => {
  const owner = await newOwner();
  const browser = newBrowser(site);
  const { headers } = await browser.post("/sign-in", { password: owner.key });
  expect(headers.get("Set-Cookie")).toMatch(
    /^__Host-session=[\w-]{43}; Max-Age=43200; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
  );
  expect(await grantOf(browser)).toMatchObject({ keyId: owner.id });
  expect(browser.cookie + logLines.join()).not.toContain(owner.key.slice(3, 20));
  expect(JSON.stringify(await sessionsOf(owner))).not.toContain(browser.cookie.split("=")[1]);
});

test.for([" KEY\n", '"KEY"', "Bearer KEY"])("a key pasted as %j signs in", async (pasted) => {
  const owner = await newOwner();
  const browser = await signedIn({ key: pasted.replace("KEY", owner.key) }, site);
  expect(await grantOf(browser)).toMatchObject({ keyId: owner.id });
});

test("a wrong or dead key is told why, and stores nothing", async () => {
  const revoked = await newOwner();
  await asAdmin(`POST /keys/${revoked.id}/revoke`);
  const before = await countRows("sessions");
  for (const [password, why] of [
    ["", "not a key"],
    [newSecret(), "not a key"],
    [revoked.key, "revoked"],
  ]) {
    const page = await newBrowser().post("/sign-in", { password });
    expect([page.status, page.headers.get("Set-Cookie")]).toEqual([400, null]);
    expect(page.text).toContain(why);
    expect(page.text).not.toMatch(/_[0-9a-f]{56}/);
  }
  expect(await countRows("sessions")).toBe(before);
});

test("a form that cannot be read is the sender's fault", async () => {
  const headers = { "Content-Type": "multipart/form-data; boundary=x" };
  expect((await newBrowser().post("/sign-in", { password: "" }, headers)).status).toBe(400);
});

test("tries are limited for each address", async () => {
  stopClock();
  const { key } = await newOwner();
  const guesser = newBrowser();
  const tries = await times(25, () => guesser.post("/sign-in", { password: newSecret() }));
  expect(tally(tries)).toEqual({ 400: 20, 429: 5 });
  expect((await guesser.post("/sign-in", { password: key })).text).toContain("Try again in");
  expect((await newBrowser().post("/sign-in", { password: key })).status).toBe(303);
});

test("another site can sign nobody in or out", async () => {
  const owner = await newOwner();
  const browser = await signedIn(owner, site);
  const foreign = { Origin: "https://other.test" };
  for (const path of ["/sign-in", "/sign-out"]) {
    expect((await browser.post(path, { password: owner.key }, foreign)).status).toBe(403);
  }
  expect(await grantOf(browser)).not.toBeNull();
});

test.for([
  ["/page?a=1&b=%2F", "/page?a=1&b=%2F"],
  ["https://other.test/", "/"],
  ["//other.test", "/"],
  ["/\\other.test", "/"],
  ["/.//other.test", "/"],
  ["javascript:1", "/"],
])("asked to go on to %s, it goes to %s", async ([next, location]) => {
  const path = `/sign-in?${new URLSearchParams({ next })}`;
  const page = await newBrowser().post(path, { password: (await newOwner()).key });
  expect(page.location).toBe(location);
});

test("a session has its key's current grant, and ends with the key", async () => {
  const owner = await newOwner();
  const browser = await signedIn(owner, site);
  await asAdmin(`PATCH /keys/${owner.id}`, { scopes: ["account:manage"] });
  expect((await grantOf(browser)).scopes).toEqual(["account:manage"]);
  await asAdmin(`POST /keys/${owner.id}/revoke`);
  expect(await grantOf(browser)).toBeNull();
});

test("signing out ends the session for any copy of the cookie", async () => {
  const browser = await signedIn(await newOwner(), site);
  const { cookie } = browser;
  await browser.post("/sign-out");
  expect(browser.cookie).toBe("__Host-session=");
  browser.cookie = cookie;
  expect(await grantOf(browser)).toBeNull();
});

test("a session ends after 12 hours, and is then swept", async () => {
  const clock = stopClock();
  const owner = await newOwner();
  const browser = await signedIn(owner, site);
  clock.advance(12 * 3600 - 1);
  await runCron();
  expect(await grantOf(browser)).not.toBeNull();
  clock.advance(1);
  expect(await grantOf(browser)).toBeNull();
  await runCron();
  expect(await sessionsOf(owner)).toEqual([]);
});

test("the API and /mcp take the cookie in no form", async () => {
  const { cookie } = await signedIn(await newOwner());
  for (const options of [{ headers: { Cookie: cookie } }, { key: cookie.split("=")[1] }]) {
    expect((await send("GET /me", options)).status).toBe(401);
    expect((await rpc("tools/list", {}, options)).status).toBe(401);
  }
});
