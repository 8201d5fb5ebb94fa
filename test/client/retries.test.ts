import { describe, expect, it } from "vitest";
import { ticketsOf, useTickets } from "../support/box-office.ts";
import { distinctKeys, dropAnswer, dropRequest, errorOf, rehearse } from "./rehearsal.ts";

useTickets();

const hang = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

const replaceBody = (change) => async (proceed) => {
  const response = await proceed();
  return new Response(change(await response.text()), response);
};

const brokenStream = () => new ReadableStream({ pull: (body) => body.error(new Error("reset")) });

describe("a write whose answer is lost", () => {
  it.each([
    ["the connection drops", dropAnswer, "CONNECTION_LOST"],
    ["the 201's stream breaks", replaceBody(brokenStream), "CONNECTION_LOST"],
    ["the 201 is cut off", replaceBody((text) => text.slice(0, 40)), "UNREADABLE_ANSWER"],
    ["the 201 is empty", replaceBody(() => ""), "UNREADABLE_ANSWER"],
    ["the 201 is HTML", replaceBody(() => "<h1>Sign in</h1>"), "UNREADABLE_ANSWER"],
    ["the 201 is other JSON", replaceBody(() => '{"data":1}'), "UNREADABLE_ANSWER"],
  ])("is unknown when %s, and its key resumes it", async (_, fault, code) => {
    const { client, onePlace, agent, network, sent } = await rehearse({ maxTries: 2 });
    network.push(fault, fault);
    const error = await errorOf(client.call("POST /test-tickets", onePlace));
    expect(error).toMatchObject({ name: "ApiError", code, outcome: "unknown" });
    expect(sent).toHaveLength(2);

    const { idempotencyKey } = error;
    const { meta } = await client.call("POST /test-tickets", onePlace, { idempotencyKey });
    expect(meta.replayed).toBe(true);
    expect(await ticketsOf(agent)).toBe(1);
  });

  it("stays unknown, whatever later tries say", async () => {
    const { client, onePlace, arm, network } = await rehearse();
    await arm("createTicket", "SOLD_OUT");
    network.push(dropRequest);
    expect(await errorOf(client.call("POST /test-tickets", onePlace))).toMatchObject({
      code: "SOLD_OUT",
      outcome: "unknown",
      message: expect.stringContaining("An earlier try may have been applied."),
      problem: { outcome: "not_applied" },
    });
  });

  it("is sent again as it first was, though the caller has changed the input", async () => {
    const { client, onePlace, network } = await rehearse();
    network.push(dropAnswer);
    const call = client.call("POST /test-tickets", onePlace);
    onePlace.quantity = 9;
    expect(await call).toMatchObject({ data: { quantity: 1 }, meta: { replayed: true } });
  });
});

describe("a resumed write", () => {
  async function afterLostAnswer() {
    const stage = await rehearse({ maxTries: 1 });
    stage.network.push(dropAnswer);
    const { idempotencyKey } = await errorOf(
      stage.client.call("POST /test-tickets", stage.onePlace),
    );
    const resume = (client, input = stage.onePlace) =>
      errorOf(client.call("POST /test-tickets", input, { idempotencyKey }));
    return { ...stage, resume };
  }

  it("stays unknown through any refusal", async () => {
    const { client, arm, resume, onePlace } = await afterLostAnswer();
    await arm("createTicket", "SOLD_OUT");
    expect(await resume(client)).toMatchObject({ code: "SOLD_OUT", outcome: "unknown" });
    expect((await resume(client, { ...onePlace, max_total: NaN })).outcome).toBe("unknown");
  });

  it.each(["RATE_LIMIT_EXCEEDED", "MAINTENANCE", "INSUFFICIENT_SCOPE", "IDEMPOTENCY_KEY_REUSED"])(
    "stays unknown through %s, in a process that never saw the first call",
    async (code) => {
      const { clientFor, agent, arm, resume } = await afterLostAnswer();
      await arm("createTicket", code);
      expect(await resume(clientFor(agent.key))).toMatchObject({ code, outcome: "unknown" });
    },
  );

  it.each([
    ["SOLD_OUT", undefined],
    ["VALIDATION_FAILED", undefined],
    ["MAINTENANCE", true],
  ])("is not assumed after %s with firstUse %s", async (code, firstUse) => {
    const { client, arm, onePlace } = await rehearse({ maxTries: 1 });
    await arm("createTicket", code);
    const call = client.call("POST /test-tickets", onePlace, {
      idempotencyKey: "ticket 42",
      firstUse,
    });
    expect(await errorOf(call)).toMatchObject({ code, outcome: "not_applied" });
  });
});

describe("retries", () => {
  it.each([
    ["SOLD_OUT", 1],
    ["SETUP_REQUIRED", 1],
    ["INTERNAL_ERROR", 2],
    ["RESOURCE_BUSY", 5],
    ["SERVICE_UNAVAILABLE", 5],
    // A second wait of 60 s would pass the call's deadline.
    ["MAINTENANCE", 2],
  ])("of %s end after %i tries, under one key, each after its wait", async (code, tries) => {
    const { client, onePlace, arm, sent } = await rehearse();
    await arm("createTicket", code, 10);
    const error = await errorOf(client.call("POST /test-tickets", onePlace));

    expect(error).toMatchObject({ code, outcome: "not_applied", idempotencyKey: sent[0].key });
    expect([sent.length, distinctKeys(sent)]).toEqual([tries, 1]);
    for (const [index, { at }] of sent.slice(1).entries()) {
      expect(at - sent[index].at).toBeGreaterThan(error.problem.retry_after_seconds * 1000);
    }
    expect(Date.now()).toBe(sent.at(-1).at);
  });

  it.each([
    [302, 1],
    [403, 1],
    [408, 5],
    [429, 5],
    [500, 2],
    [502, 5],
  ])("of a proxy's %i end after %i tries, and follow no redirect", async (status, tries) => {
    const { client, network, sent } = await rehearse();
    const headers = { Location: "https://elsewhere.test/" };
    network.push(...Array(5).fill(() => Response.json({ error: true }, { status, headers })));
    const error = await errorOf(client.call("GET /me"));

    expect(error).toMatchObject({ code: "UNREADABLE_ANSWER", problem: { status } });
    expect([error.outcome, error.idempotencyKey]).toEqual([undefined, undefined]);
    expect(sent.map(({ redirect }) => redirect)).toEqual(Array(tries).fill("manual"));
  });

  it.each([
    ["seconds", () => "30"],
    ["a date", () => new Date(Date.now() + 31_000).toUTCString()],
  ])("wait for a proxy's Retry-After in %s", async (_, header) => {
    const { client, network, sent } = await rehearse();
    network.push(() => new Response("", { status: 503, headers: { "Retry-After": header() } }));
    await client.call("GET /me");
    expect(sent[1].at - sent[0].at).toBeGreaterThan(30_000);
  });

  it.each([
    [{ tryTimeoutMs: 5, maxTries: 2 }, 2],
    [{ callTimeoutMs: 5 }, 1],
  ])("give up on a server that never answers, under %j", async (policy, tries) => {
    const { client, onePlace, network, sent } = await rehearse(policy);
    network.push(hang, hang);
    const error = await errorOf(client.call("POST /test-tickets", onePlace));
    expect(error).toMatchObject({ code: "TIMED_OUT", outcome: "unknown" });
    expect(sent).toHaveLength(tries);
  });
});

describe("an abort", () => {
  it("before the call sends nothing", async () => {
    const { client, onePlace, sent } = await rehearse();
    const signal = AbortSignal.abort("why");
    const error = await errorOf(client.call("POST /test-tickets", onePlace, { signal }));
    expect(error).toMatchObject({ code: "ABORTED", outcome: "not_applied", cause: "why" });
    expect(sent).toEqual([]);
  });

  it("during a try leaves the write unknown, and hands back its key", async () => {
    const { client, onePlace, network, sent } = await rehearse();
    const controller = new AbortController();
    network.push(hang);
    const call = client.call("POST /test-tickets", onePlace, { signal: controller.signal });
    controller.abort();
    const idempotencyKey = sent[0].key;
    expect(await errorOf(call)).toMatchObject({
      code: "ABORTED",
      outcome: "unknown",
      idempotencyKey,
    });
  });

  it("cuts a real wait of 60 s short", async () => {
    const { client, onePlace, arm, network, sent } = await rehearse({ sleep: undefined });
    const controller = new AbortController();
    await arm("createTicket", "MAINTENANCE");
    network.push((proceed) => proceed().finally(() => setTimeout(() => controller.abort(), 20)));
    const error = await errorOf(
      client.call("POST /test-tickets", onePlace, { signal: controller.signal }),
    );
    expect(error).toMatchObject({ code: "ABORTED", outcome: "not_applied" });
    expect(sent).toHaveLength(1);
  });
});
