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
import { newChild, newOwner } from "../support/keys.ts";
import { PREPARATIONS } from "../support/preparations.ts";
import { ticketsApi } from "../support/tickets.ts";
import { personWith } from "./person.ts";

const BUDGET = { amount: 2000, period: "day" } as const;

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
    const [key, ...others] = new Set(pages.map(({ text }) => /Secret (\S+)/.exec(text)?.[1]));
    expect(others).toEqual([]);
    expect((await must("GET /me", { key })).budget).toMatchObject(BUDGET);
    expect(await must(`GET /accounts/${owner.account_id}/keys`, owner)).toHaveLength(2);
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
    expect(keys.text).toMatch(/Helper \D*0[.\d]* \D*\d[\d.,]* a day/);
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
