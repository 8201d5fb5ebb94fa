import { describe, expect, it, vi } from "vitest";
import { ApiError, createClient } from "../../client/index.ts";
import { createWorker } from "../../src/worker.ts";
import { ticketsOf, useTickets } from "../support/box-office.ts";
import { deployment, ORIGIN, times } from "../support/http.ts";
import { ticketsApi as api } from "../support/tickets.ts";
import { distinctKeys, errorOf, rehearse } from "./rehearsal.ts";

useTickets();

describe("a call", () => {
  it("spreads flat input over the path, the query and the body", async () => {
    const { client, onePlace } = await rehearse({ keyFields: { scopes: ["admin"] } });
    const reference = `a&b=c #ç+%2F ${crypto.randomUUID()}`;
    const { data: ticket, meta } = await client.call("POST /test-tickets", {
      ...onePlace,
      reference,
    });
    await client.call("POST /test-tickets/{id}/confirm", { id: ticket.id, note: "TR-1" });

    const found = await client.call("GET /test-tickets", {
      reference,
      status: undefined,
      limit: 5,
    });
    expect(meta.request_id).toMatch(/^req_/);
    expect(found.data).toMatchObject([{ id: ticket.id, reference, note: "TR-1" }]);
  });

  it("makes a new key for each write, and uses the caller's if there is one", async () => {
    const { client, onePlace, agent, sent } = await rehearse();
    await times(2, () => client.call("POST /test-tickets", onePlace));
    const first = await client.call("POST /test-tickets", onePlace, {
      idempotencyKey: "ticket 42",
    });
    const again = await client.call("POST /test-tickets", onePlace, {
      idempotencyKey: "ticket 42",
    });

    expect(distinctKeys(sent)).toBe(3);
    expect(again).toMatchObject({ data: first.data, meta: { replayed: true } });
    expect(await ticketsOf(agent)).toBe(3);
  });

  it("keeps an id as text in its own route, and sends none that cannot be", async () => {
    const { client, sent } = await rehearse();
    for (const id of ["", ".", "..", undefined]) {
      const error = await errorOf(client.call("POST /test-tickets/{id}/cancel", { id }));
      expect(error).toMatchObject({ code: "INVALID_CALL", outcome: "not_applied" });
    }
    expect(sent).toEqual([]);

    for (const id of ["../me", "%2e%2e", "..\\me", "?limit=1", "#", " ", "\ud800"]) {
      const { problem } = await errorOf(client.call("GET /test-tickets/{id}", { id }));
      expect(problem, id).toMatchObject({ status: 422, errors: [{ field: "id" }] });
    }
  });

  it("refuses an operation's id in place of its route", async () => {
    const { client, sent } = await rehearse();
    const { problem } = await errorOf(client.call("getMe"));
    expect([problem.errors[0].field, sent]).toEqual(["route", []]);
  });

  it.each(["", " padded", "two\nlines", "ключ"])("refuses the idempotency key %j", async (key) => {
    const { client, onePlace, sent } = await rehearse();
    const error = await errorOf(
      client.call("POST /test-tickets", onePlace, { idempotencyKey: key }),
    );
    expect(error).toMatchObject({ code: "INVALID_CALL", outcome: "not_applied" });
    expect(sent).toEqual([]);
  });

  it.each(["problem", "envelope"])("reads errors in the %s format", async (ERROR_FORMAT) => {
    const via = deployment({ ERROR_FORMAT, SANDBOX: "true" });
    const { client, onePlace, arm, sent } = await rehearse({ via });
    await arm("createTicket", "SERVICE_UNAVAILABLE");
    const error = await errorOf(client.call("POST /test-tickets", { ...onePlace, quantity: 0 }));

    expect(sent.map(({ status }) => status)).toEqual([503, 422]);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({
      code: "VALIDATION_FAILED",
      message: expect.stringContaining("'quantity' is too small"),
      outcome: "not_applied",
      idempotencyKey: sent[0].key,
      problem: { status: 422, retryable: false, errors: [{ field: "quantity" }] },
    });
    expect(error.problem.request_id).toMatch(/^req_/);
  });

  it("reports a deprecated route once", async () => {
    const deprecated = { since: "2020-01-01", sunset: "2999-01-01", successor: "/v2/me" };
    const operations = api.operations.map((o) => (o.id === "getMe" ? { ...o, deprecated } : o));
    const via = deployment({}, createWorker({ ...api, operations }, {}));
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const { client } = await rehearse({ via });

    await client.call("GET /test-tickets");
    await times(3, () => client.call("GET /me"));
    expect(warn.mock.calls).toEqual([
      ["GET /me is deprecated, and stops on 2999-01-01T00:00:00.000Z. Use /v2/me."],
    ]);
  });
});

describe("a list", () => {
  it("gives every entry, and fetches no page before it is needed", async () => {
    const { client, onePlace, sent } = await rehearse();
    const ids = [];
    while (ids.length < 5) ids.unshift((await client.call("POST /test-tickets", onePlace)).data.id);

    const all = await Array.fromAsync(client.list("GET /test-tickets", { limit: 2 }));
    expect(all.map(({ id }) => id)).toEqual(ids);
    expect(sent).toHaveLength(5 + 3);

    const rest = client.list("GET /test-tickets", { limit: 2, cursor: ids[1] });
    expect((await rest.next()).value.id).toBe(ids[2]);
    expect(sent).toHaveLength(5 + 3 + 1);
  });
});

describe("a new client", () => {
  it.each([
    { baseUrl: "localhost:8787" },
    { baseUrl: `${ORIGIN}/?a=b` },
    { baseUrl: undefined },
    { apiKey: undefined },
    { apiKey: "two\nlines" },
  ])("refuses %j, and names the option", (bad) => {
    const create = () => createClient({ baseUrl: ORIGIN, apiKey: "key", ...bad });
    expect(create).toThrow(`${Object.keys(bad)[0]} must be`);
  });

  it("takes a trailing slash on the URL and a line end on the key", async () => {
    const { clientFor, agent } = await rehearse({ baseUrl: `${ORIGIN}/` });
    const { meta } = await clientFor(`${agent.key}\r\n`).call("GET /me");
    expect(meta.request_id).toMatch(/^req_/);
  });
});
