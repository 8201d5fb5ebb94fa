import { expect, test } from "vitest";
import { useTickets } from "../support/box-office.ts";
import { newBrowser, signedIn } from "../support/browser.ts";
import { stopClock } from "../support/clock.ts";
import { must, ORIGIN, tally, times } from "../support/http.ts";
import { adminKey, newChild, newKey, newOwner } from "../support/keys.ts";
import { countRows } from "../support/rows.ts";
import { ticketsApi as api } from "../support/tickets.ts";
import {
  ALLOW,
  answerOf,
  authorizePath,
  CALLBACK,
  consent,
  newClientId,
  postForm,
} from "./flow.ts";

useTickets();

const clientId = await newClientId({ redirect_uris: [CALLBACK, "http://127.0.0.1/cb"] });
const path = authorizePath(clientId);
const asOwner = async (fields) => signedIn(await newOwner(fields));
const ticked = ({ text }) => [...text.matchAll(/value="([^"]+)" checked/g)].map(([, it]) => it);

test("a person signs in and comes back to the request", async () => {
  const browser = newBrowser();
  const { location } = await browser.get(path);
  expect((await browser.post(location, { password: (await newOwner()).key })).location).toBe(path);
});

test("the page says who asks, where the answer goes, and for what", async () => {
  const name = `<img src=x>\n\u202eBank ${"x".repeat(200)}`;
  const browser = await asOwner({ spending_limit: { amount: 1250, period: "day" } });
  const page = await browser.get(authorizePath(await newClientId({ client_name: name })));
  expect(page.text).toMatch(/<bdi>&lt;img src=x&gt; Bank x{43}<\/bdi>/);
  expect(page.text).toContain("<strong>app.test</strong>");
  expect(page.text).toMatch(/name="budget"[^>]*value="12.50"[^>]*required/);
  expect(ticked(page).sort()).toEqual(api.agentScopes.toSorted());
  expect(page.text).toContain(api.scopes[api.agentScopes[0]]);
  expect(page.headers.get("Content-Security-Policy")).toContain("frame-ancestors 'none'");
  expect(page.headers.get("X-Frame-Options")).toBe("DENY");
});

test("Allow and Deny both answer with the state and the issuer", async () => {
  const browser = await asOwner();
  const common = { state: "a b&c", iss: ORIGIN };
  const allowed = await browser.post(path, ALLOW);
  expect(allowed.status).toBe(303);
  expect(answerOf(allowed)).toEqual({ code: expect.any(String), ...common });
  expect(answerOf(await browser.post(path, { ...ALLOW, decision: "deny" }))).toEqual({
    error: "access_denied",
    error_description: expect.any(String),
    ...common,
  });
});

test.for([
  [{ code_challenge: undefined }, "invalid_request"],
  [{ code_challenge: "short" }, "invalid_request"],
  [{ code_challenge_method: "plain" }, "invalid_request"],
  [{ code_challenge_method: undefined }, "invalid_request"],
  [{ response_type: "token" }, "unsupported_response_type"],
  [{ resource: "https://other.test/mcp" }, "invalid_target"],
  [{ scope: "admin account:manage" }, "invalid_scope"],
])("%j is answered with %s", async ([changes, error]) => {
  const browser = await asOwner();
  const bent = authorizePath(clientId, changes);
  for (const page of [await browser.get(bent), await browser.post(bent, ALLOW)]) {
    expect(answerOf(page)).toMatchObject({ error, state: "a b&c", iss: ORIGIN });
    expect(answerOf(page).code).toBeUndefined();
  }
});

test("a bad request sends a stranger on to another site only by a link", async () => {
  const bad = { response_type: "token" };
  const page = await newBrowser().get(authorizePath(clientId, bad));
  expect([page.status, page.location]).toEqual([400, null]);
  expect(page.text).toContain(`href="${CALLBACK}?error=unsupported_response_type`);

  const local = authorizePath(clientId, { ...bad, redirect_uri: "http://127.0.0.1:5/cb" });
  expect(answerOf(await newBrowser().get(local)).iss).toBe(ORIGIN);
});

test.for([
  { redirect_uri: "https://other.test/callback" },
  { redirect_uri: `${CALLBACK}/more` },
  { redirect_uri: `${CALLBACK}?more` },
  { redirect_uri: "https://app.test:8443/callback" },
  { redirect_uri: "http://127.0.0.1:5/other" },
  { redirect_uri: "http://localhost:5/cb" },
  { redirect_uri: undefined },
  { client_id: "client_unknown" },
  { client_id: undefined },
])("%j is never followed or linked to", async (changes) => {
  const browser = await asOwner();
  const bent = authorizePath(clientId, changes);
  for (const page of [await browser.get(bent), await browser.post(bent, ALLOW)]) {
    expect([page.status, page.location]).toEqual([400, null]);
    expect(page.text).not.toContain("<a ");
  }
});

test("a parameter sent twice is refused", async () => {
  const page = await (await asOwner()).get(`${path}&redirect_uri=https://other.test/`);
  expect([page.status, page.location]).toEqual([400, null]);
});

test("another site cannot post the form", async () => {
  const browser = await asOwner();
  for (const headers of [
    { Origin: "https://app.test", "Sec-Fetch-Site": "cross-site" },
    { Origin: "https://sibling.api.test", "Sec-Fetch-Site": "same-site" },
    { Origin: "null" },
  ]) {
    const page = await browser.post(path, ALLOW, headers);
    expect([page.status, page.location]).toEqual([403, null]);
  }
  // The check for forms lets other types by, which must then count for nothing.
  const typed = { Origin: "https://app.test", "Content-Type": "application/json" };
  expect(answerOf(await browser.post(path, ALLOW, typed)).code).toBeUndefined();
});

test("neither an agent's key nor a token can consent", async () => {
  const token = (await (await consent()).redeem()).body.access_token;
  for (const agent of [await newKey(), { key: token }]) {
    const browser = await signedIn(agent);
    for (const page of [await browser.get(path), await browser.post(path, ALLOW)]) {
      expect([page.status, page.location]).toEqual([403, null]);
      expect(page.text).not.toContain('value="allow"');
    }
  }
});

test("a key in the header is no sign-in", async () => {
  const headers = { Authorization: `Bearer ${(await newOwner()).key}` };
  expect((await newBrowser().post(path, ALLOW, headers)).location).toMatch(/^\/sign-in\?/);
});

test("an admin may consent, and is offered an agent's scopes first", async () => {
  const owner = { key: await adminKey() };
  expect(ticked(await (await signedIn(owner)).get(path)).sort()).toEqual(
    api.agentScopes.toSorted(),
  );
  const { body } = await (await consent({ owner })).redeem();
  expect(body.scope).not.toMatch(/admin|account:manage/);
  await must("GET /me", { key: body.access_token });
});

test.for([
  [{ budget: "" }, "Enter an amount"],
  [{ budget: "-1" }, "Enter an amount"],
  [{ budget: "1.250" }, "two ways"],
  [{ budget: "20000000000000" }, "The most is"],
  [{ scopes: ["admin"] }, "Tick at least one"],
  [{ period: "year" }, "Choose one"],
  [{ days: "9999" }, "Choose one"],
])("the choice %j is sent back with its reason", async ([changes, reason]) => {
  const page = await (await asOwner()).post(path, { ...ALLOW, ...changes });
  expect([page.status, page.location]).toEqual([422, null]);
  expect(page.text).toContain(reason);
  expect(page.text).toContain(`value="${changes.budget ?? ALLOW.budget}"`);
});

test("a person whose account has no room for a key is told so", async () => {
  const owner = await newOwner();
  await times(99, () => newChild(owner));
  const page = await (await signedIn(owner)).post(path, ALLOW);
  expect([page.status, page.location]).toEqual([409, null]);
  expect(page.text).toMatch(/<h1>Too many/);
});

test("consents are limited for each address", async () => {
  stopClock();
  const browser = await asOwner();
  expect(tally(await times(25, () => browser.post(path, ALLOW)))).toEqual({ 303: 20, 429: 5 });
});

test("anonymous requests store nothing", async () => {
  const tables = ["sessions", "oauth_codes", "api_keys", "idempotency_keys"];
  const before = await Promise.all(tables.map(countRows));
  const client_id = await newClientId();
  await newBrowser().get(authorizePath(client_id));
  await newBrowser().post(authorizePath(client_id), ALLOW);
  const form = { grant_type: "authorization_code", code: "a", code_verifier: "b", client_id };
  expect((await postForm("/oauth/token", form)).body.error).toBe("invalid_grant");
  await postForm("/oauth/revoke", { token: "a" });
  expect(await Promise.all(tables.map(countRows))).toEqual(before);
});
