// A request is authenticated with a copy of its key's grant. These tests make that copy untrue.
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { buyTicket, ONE_PLACE, useTickets } from "../support/box-office.ts";
import { newAdmin } from "../support/calls.ts";
import { stopClock } from "../support/clock.ts";
import { loseCalls } from "../support/faults.ts";
import { deployment } from "../support/http.ts";
import { asAdmin, newKey } from "../support/keys.ts";
import { backUp } from "../support/restore.ts";
import { TRANSPORTS } from "../support/transports.ts";

useTickets();

const loseNotices = () => loseCalls((call) => call.method === "forgetGrant");
const codeOf = async (answer) => (await answer).body.error_code;

/** A body that starts to arrive, and ends only once `meanwhile` is done. */
const slowly = (meanwhile) => (text) => {
  const bytes = new TextEncoder().encode(text);
  const source = {
    start: (body) => body.enqueue(bytes.slice(0, 1)),
    async pull(body) {
      await meanwhile();
      body.enqueue(bytes.slice(1));
      body.close();
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
};

describe.each(TRANSPORTS)("over %s", (_, call) => {
  const mintAdmin = ({ key, account_id }, options) =>
    call("createApiKey", { id: account_id, name: "New", scopes: ["admin"] }, { key, ...options });
  const keysIn = async ({ account_id }) => (await call("listApiKeys", { id: account_id })).data;
  const demote = ({ id }) => asAdmin(`PATCH /keys/${id}`, { scopes: ["tickets:read"] });

  describe.each([
    ["demoted", demote, "INSUFFICIENT_SCOPE"],
    ["revoked", ({ id }) => asAdmin(`POST /keys/${id}/revoke`), "API_KEY_REVOKED"],
    [
      "shut out",
      ({ account_id }) => asAdmin(`POST /accounts/${account_id}/close`),
      "ACCOUNT_CLOSED",
    ],
  ])("a key that is %s", (_, change, code) => {
    const midBody = (caller) => ({ via: deployment(), deliver: slowly(() => change(caller)) });

    it("while its body arrives writes nothing", async () => {
      const caller = await newAdmin();
      expect(await codeOf(mintAdmin(caller, midBody(caller)))).toBe(code);
      expect(await keysIn(caller)).toHaveLength(1);
    });

    it("while its body arrives reads nothing", async () => {
      const caller = await newAdmin();
      const options = { key: caller.key, ...midBody(caller) };
      const quote = call("quoteTicket", ONE_PLACE, options);
      expect(await codeOf(quote)).toBe(code);
    });

    it("lists nothing, though its limiter was never told", async () => {
      const caller = await newAdmin();
      await call("getMe", {}, { key: caller.key });
      loseNotices();
      await change(caller);
      expect(await codeOf(call("listAccounts", {}, { key: caller.key }))).toBe(code);
    });
  });

  it("a secret that was replaced in its row stops at once", async () => {
    const { id, key } = await newAdmin();
    await call("getMe", {}, { key });
    await env.DB.prepare("update api_keys set secret_hash = id where id = ?").bind(id).run();
    expect(await codeOf(call("getMe", {}, { key }))).toBe("UNAUTHENTICATED");
  });

  it("a key that expires while its body arrives writes nothing", async () => {
    const clock = stopClock();
    const caller = await newAdmin({ expires_at: new Date(Date.now() + 5000).toISOString() });
    const options = { via: deployment(), deliver: slowly(() => clock.advance(5)) };
    expect(await codeOf(mintAdmin(caller, options))).toBe("API_KEY_EXPIRED");
  });

  it("a key that loses tickets:check sees only its own account at once", async () => {
    const usher = await newKey({ scopes: ["tickets:read", "tickets:check"] });
    const { id } = (await buyTicket(await newKey())).data;
    const read = () => call("getTicket", { id }, { key: usher.key });
    expect((await read()).data.id).toBe(id);
    loseNotices();
    await asAdmin(`PATCH /keys/${usher.id}`, { scopes: ["tickets:read"] });
    expect(await codeOf(read())).toBe("NOT_FOUND");
  });

  it("a key that is only renamed or widened in flight goes ahead, once", async () => {
    const caller = await newAdmin();
    const widen = () => asAdmin(`PATCH /keys/${caller.id}`, { scopes: ["admin", "tickets:read"] });
    await mintAdmin(caller, { via: deployment(), deliver: slowly(widen) });
    expect(await keysIn(caller)).toHaveLength(2);
  });

  it.each([
    ["write", mintAdmin],
    ["read", ({ key }) => call("getMe", {}, { key })],
    ["list", ({ key }) => call("listAccounts", {}, { key })],
  ])("a key whose row a restore removed cannot %s", async (_, use) => {
    const owner = await newKey();
    const restore = await backUp();
    const caller = await newAdmin({ account_id: owner.account_id });
    await call("getMe", {}, { key: caller.key });
    await restore();
    expect(await codeOf(use(caller))).toBe("UNAUTHENTICATED");
    expect(await keysIn(owner)).toHaveLength(1);
  });

  it("the steps of a restore work under MAINTENANCE", async () => {
    const clock = stopClock();
    const [leaked, closed, narrowed] = [await newKey(), await newKey(), await newAdmin()];
    const via = deployment({ MAINTENANCE: "true" });
    const stopThem = async () => [
      await codeOf(call("revokeApiKey", { id: leaked.id }, { via })),
      await codeOf(call("closeAccount", { id: closed.account_id }, { via })),
      await codeOf(call("updateApiKey", { id: narrowed.id, scopes: ["tickets:write"] }, { via })),
    ];
    const tryThem = () =>
      Promise.all(
        [leaked, closed, narrowed].map(({ key }) => codeOf(call("listTickets", {}, { key }))),
      );
    const NO_ERRORS = [undefined, undefined, undefined];
    const STOPPED = ["API_KEY_REVOKED", "ACCOUNT_CLOSED", "INSUFFICIENT_SCOPE"];

    const restore = await backUp();
    await stopThem();
    expect(await tryThem()).toEqual(STOPPED);

    expect(await codeOf(call("createAccount", { name: "A" }, { via }))).toBe("MAINTENANCE");
    await restore();
    clock.advance(2);
    await expect.poll(tryThem).toEqual(NO_ERRORS);
    expect(await stopThem()).toEqual(NO_ERRORS);
    expect(await tryThem()).toEqual(STOPPED);
  });
});
