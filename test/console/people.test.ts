// What an owner and an administrator do in the console of any API.
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { shapeAt } from "../../src/transports/console/shape.ts";
import { siteMapOf } from "../../src/transports/console/site-map.ts";
import { useTickets } from "../support/box-office.ts";
import { newBrowser } from "../support/browser.ts";
import { newAdmin } from "../support/calls.ts";
import { must, send, times } from "../support/http.ts";
import { asAdmin, newChild, newKey, newOwner } from "../support/keys.ts";
import { PREPARATIONS } from "../support/preparations.ts";
import { ticketsApi } from "../support/tickets.ts";
import { personWith } from "./person.ts";

const BUDGET = { amount: 2000, period: "day" } as const;

const spend = (key, amount: number) =>
  env.DB.prepare("insert into daily_spend (api_key_id, day, amount) values (?, date(), ?)")
    .bind(key.id, amount)
    .run();

it("has no hint for an operation or a field that does not exist", () => {
  const hinted = api.resources.flatMap(({ hints }) => Object.keys(hints ?? {}));
  expect(api.operations.map(({ id }) => id)).toEqual(expect.arrayContaining(hinted));
  for (const [id, { hints, output }] of siteMapOf(api).lists) {
    for (const path of hints.columns ?? [])
      expect(shapeAt(output, path), `${id} ${path}`).toBeDefined();
  }
});

it("opens every page in the navigation, for an administrator and an owner", async () => {
  for (const caller of [await newAdmin(), await newOwner()]) {
    const home = await (await personWith(caller)).open("/console");
    expect(home.menu).toContain("Approvals");
    for (const entry of home.menu) expect((await home.follow(entry)).status, entry).toBe(200);
  }
});

it("says what tasks and the webhook are", async () => {
  const home = await (await personWith(await newAdmin())).open("/console");
  expect((await home.follow("Tasks")).text).toContain("in the background");
  expect((await home.follow("Webhook")).text).toContain("tells another system");
});

describe("an approval's link", () => {
  useTickets();

  async function asked(ownerFields = {}) {
    const owner = await newOwner(ownerFields);
    const agent = await newChild(owner, { name: "Helper", spending_limit: BUDGET });
    const id = `apr_${crypto.randomUUID()}`;
    await env.DB.prepare(
      `insert into approvals (id, account_id, api_key_id, operation, route, fingerprint, description,
         cost, currency, status, created_at, expires_at)
       values (?1, ?2, ?3, 'hire', 'POST /hire', ?1, 'Hire a van', 5997, 'EUR', 'pending', ?4, ?5)`,
    )
      .bind(id, owner.account_id, agent.id, new Date().toISOString(), "2099-01-01T00:00:00.000Z")
      .run();
    const status = async () => (await must(`GET /approvals/${id}`, agent)).status;
    return { owner, agent, status, link: `/console/approvals/${id}` };
  }

  it.each([
    ["Approve", "approved"],
    ["Deny", "denied"],
  ])("leads through sign-in to who wants what, and to %s", async (button, decided) => {
    const { owner, link, status } = await asked();
    const browser = newBrowser();
    const { location } = await browser.get(link);
    expect((await browser.post(location, { password: owner.key })).location).toBe(link);

    const { open } = await personWith(owner);
    expect((await open("/console")).text).toMatch(/Requests to approve.*Helper/);
    const page = await open(link);
    expect(page.text).toMatch(/Helper asks to spend €59\.97.*Hire a van/);
    expect((await page.press(button)).html).not.toMatch(/>(Approve|Deny)</);
    expect(await status()).toBe(decided);
    expect((await open("/console")).text).toContain("Nothing is stuck or waiting");
  });

  it("shows the key's budget and what it has spent, and a status in plain words", async () => {
    const { owner, agent, link } = await asked();
    await spend(agent, 1500);
    const { open } = await personWith(owner);
    expect((await open(link)).text).toMatch(/Key Helper Budget \S+ a day Spent \D*15\S* today/);
    await env.DB.prepare("update approvals set status = 'superseded' where api_key_id = ?")
      .bind(agent.id)
      .run();
    for (const { text } of [await open(link), await open("/console/approvals")]) {
      expect(text).toContain("No longer needed");
      expect(text).not.toContain("Superseded");
    }
  });

  it("tells a stranger no more than a wrong address would, and leads back after sign-in", async () => {
    const { link } = await asked();
    const { open } = await personWith(await newOwner());
    const page = await open(link);
    expect(page.text).toContain("sign in with another key");
    expect(page.text).toBe((await open("/console/approvals/apr_0")).text);
    expect(decodeURIComponent((await page.press("Sign out")).html)).toContain(link);
  });

  it("lets neither the agent nor a stranger decide, nor an owner approve past their budget", async () => {
    const { owner, agent, link, status } = await asked({ spending_limit: BUDGET });
    const approve = link.replace("approvals", "do/approveRequest");
    for (const caller of [agent, owner, await newOwner()]) {
      const { open, browser } = await personWith(caller);
      expect((await open(link)).html).not.toContain(">Approve<");
      expect((await browser.post(`${approve}?form=1`)).status).toBeOneOf([403, 404]);
    }
    expect(await status()).toBe("pending");
  });
});

describe("an owner", () => {
  useTickets();

  const keysOf = async (owner) =>
    (await (await personWith(owner)).open("/console")).follow("API keys");

  it("issues a key, whose secret survives a double click and a reload", async () => {
    const owner = await newOwner();
    const form = await (await keysOf(owner)).follow("Issue an API key");
    expect(form.text).toContain(ticketsApi.scopes[ticketsApi.agentScopes[0]]);
    expect(form.text).not.toContain(ticketsApi.scopes.admin);

    const typed = {
      name: "Helper",
      scopes: ticketsApi.agentScopes,
      "spending_limit.amount": "20",
      "spending_limit.period": "day",
    };
    const click = () => form.press("Issue an API key", typed);
    const pages = [...(await times(3, click)), await click()];
    const [key, ...others] = new Set(pages.map(({ text }) => /New key (\S+)/.exec(text)?.[1]));
    expect(others).toEqual([]);
    expect((await must("GET /me", { key })).budget).toMatchObject(BUDGET);
    expect(await must(`GET /accounts/${owner.account_id}/keys`, owner)).toHaveLength(2);
  });

  it("sees over what time each key has spent, what that includes, and why it is over", async () => {
    const owner = await newOwner();
    const agent = await newChild(owner, { name: "Helper", spending_limit: BUDGET });
    for (const key of [owner, agent]) await spend(key, 2500);
    const keys = await keysOf(owner);
    expect(keys.text).toMatch(/Helper Active \S+ today, over budget/);
    expect(keys.text).toMatch(/Owner Active \S+ this month, including any keys that it issued/);
    expect((await keys.follow("Helper")).text).toContain("when a person has approved a request");
  });

  it("is told who can change a key that they cannot", async () => {
    const owner = await newOwner();
    await newKey({ account_id: owner.account_id, name: "Other" });
    await newChild(owner, { name: "Helper" });
    const keys = await keysOf(owner);
    expect((await keys.follow("Other")).text).toContain("did not issue it. Only an administrator");
    expect((await keys.follow("Owner")).text).toContain("you are signed in with it");
    expect((await keys.follow("Helper")).text).not.toContain("You cannot");
  });

  it("has no key called active once its issuer has expired or its account is closed", async () => {
    const owner = await newOwner();
    const agent = await newChild(owner, { name: "Helper" });
    const { open } = await personWith(await newAdmin());
    const page = async () => (await open(`/console/keys/${agent.id}`)).text;
    await asAdmin(`POST /accounts/${owner.account_id}/close`);
    expect(await page()).toContain("Helper Account closed");
    await env.DB.prepare("update api_keys set expires_at = '2001-01-01T00:00:00.000Z' where id = ?")
      .bind(owner.id)
      .run();
    expect(await page()).toContain("Helper Expired");
  });

  it("reads the form's hints in place of the descriptions for agents", async () => {
    const { text } = await (await keysOf(await newOwner())).follow("Issue an API key");
    expect(text).toContain("How fast the key may send requests");
    expect(text).not.toMatch(/deployment|burst|refill|calendar period/);
  });

  it("is told when a repeat can no longer show the secret", async () => {
    const owner = await newOwner();
    const body = { name: "Helper", scopes: ticketsApi.agentScopes.toSorted() };
    await must(`POST /accounts/${owner.account_id}/keys`, {
      key: owner.key,
      body,
      idempotencyKey: "elsewhere",
    });
    const { open } = await personWith(owner);
    const form = await open(`/console/do/createApiKey/${owner.account_id}?form=elsewhere`);
    expect((await form.press("Issue an API key", body)).text).toContain("was shown the first time");
  });

  it("sees an agent's budget, removes it, and revokes the agent", async () => {
    const owner = await newOwner();
    const agent = await newChild(owner, { name: "Helper", spending_limit: BUDGET });
    const keys = await keysOf(owner);
    expect(keys.text).toMatch(/Helper Active \D*0[.\d]* today \D*\d[\d.,]* a day/);
    expect((await keys.follow("Owner")).text).not.toContain("Revoke");

    const edit = await (await keys.follow("Helper")).follow("Edit");
    const key = await edit.press("Save", { clear: "spending_limit" });
    expect((await must("GET /me", agent)).budget).toBeNull();
    expect((await (await key.follow("Revoke")).press("Revoke")).text).toMatch(
      /Helper Revoked Done/,
    );
    expect((await send("GET /me", agent)).status).toBe(401);
  });
});

it("an administrator finds a failed task on the home page, and discards it", async () => {
  const { id } = await PREPARATIONS.discardTask();
  const admin = await newAdmin();
  const home = await (await personWith(admin)).open("/console");
  expect(home.text).toContain("Failed tasks");
  const form = await (await home.follow("Retired")).follow("Discard");
  expect((await form.press("Discard")).text).toContain("Done: Discard a task");
  expect((await send(`GET /tasks/${id}`, admin)).status).toBe(404);
});
