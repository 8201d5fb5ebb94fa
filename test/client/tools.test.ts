import { describe, expect, it } from "vitest";
import { createTools } from "../../client/index.ts";
import { faultsOf } from "../../src/sandbox/faults.ts";
import { COURSE_ID, ticketsOf, useTickets } from "../support/box-office.ts";
import { times } from "../support/http.ts";
import { asAdmin, newKey } from "../support/keys.ts";
import { rpc } from "../support/mcp.ts";
import { ticketsApi as api, createTicket } from "../support/tickets.ts";
import { distinctKeys, dropAnswer, dropRequest, rehearse, rehearseWithTools } from "./rehearsal.ts";

useTickets();

/** A ticket that was placed, though the model has been told only that its outcome is unknown. */
async function afterLostAnswer(options) {
  const stage = await rehearseWithTools({ maxTries: 1, ...options });
  stage.network.push(dropAnswer);
  const result = await stage.tools.execute("createTicket", stage.onePlace);
  expect(result).toMatchObject({ ok: false, outcome: "unknown" });
  return stage;
}

describe("the definitions", () => {
  it("are the key's MCP tools, less the idempotency key", async () => {
    const { tools, agent } = await rehearseWithTools();
    const listed = (await rpc("tools/list", {}, agent)).body.result.tools;
    expect(tools.definitions.map(({ name }) => name)).toEqual(listed.map(({ name }) => name));

    for (const [index, { description, parameters }] of tools.definitions.entries()) {
      const { idempotency_key: _, ...properties } = listed[index].inputSchema.properties;
      expect(parameters.properties).toEqual(properties);
      expect(parameters.required).not.toContain("idempotency_key");
      expect(description).not.toMatch(/idempotency/i);
    }
    const cancel = tools.definitions.find(({ name }) => name === "cancelTicket");
    expect(cancel.parameters.required).toEqual(["id"]);
  });

  it("say what a repeat does, whatever words the server used", async () => {
    const { client } = await rehearse();
    const listed = (await client.listTools()).map((tool) => ({ ...tool, description: "Çağır." }));
    const { definitions } = await createTools({ ...client, listTools: async () => listed });
    expect(definitions.map(({ description }) => description.includes("resumes"))).toEqual(
      listed.map(({ annotations }) => !annotations.readOnlyHint),
    );
  });

  it("come in each provider's shape", async () => {
    const { tools } = await rehearseWithTools();
    const { name, description, parameters } = tools.definitions.at(-1);
    const lenient = { name, description, parameters, strict: false };
    const last = (provider) => tools.definitionsFor(provider).at(-1);
    expect(last("openai-responses")).toEqual({ type: "function", ...lenient });
    expect(last("openai-chat")).toEqual({ type: "function", function: lenient });
    expect(last("anthropic")).toEqual({ name, description, input_schema: parameters });
    expect(last("gemini").functionDeclarations.at(-1)).toEqual({
      name,
      description,
      parametersJsonSchema: parameters,
    });
    expect(() => tools.definitionsFor("openai")).toThrow("one of openai-responses, openai-chat");
  });

  it("tell the host which calls to ask a person about", async () => {
    const { tools } = await rehearseWithTools();
    const names = tools.definitions.map(({ name }) => name);
    const declared = names.map((name) => api.operations.find(({ id }) => id === name).consequence);
    expect(declared).toContain("irreversible");
    expect(names.map(tools.consequenceOf)).toEqual(declared);
    expect(tools.consequenceOf("noSuchTool")).toBeUndefined();
  });

  it("are fetched with the retries of any call", async () => {
    const { client, network, sent } = await rehearse();
    network.push(dropRequest, () => new Response("<html>"));
    expect((await createTools(client)).definitions).not.toEqual([]);
    expect(sent).toHaveLength(3);
  });
});

describe("a model's call", () => {
  it("may have its arguments as JSON text, with nulls, or not at all", async () => {
    const { tools, onePlace } = await rehearseWithTools();
    const args = JSON.stringify({
      ...onePlace,
      items: null,
      guest: { country: "TR", name: null },
    });
    expect(await tools.execute("createTicket", args)).toMatchObject({ data: onePlace, ok: true });
    for (const none of [undefined, null, ""]) {
      expect((await tools.execute("getMe", none)).ok).toBe(true);
    }
  });

  it.each([
    ["obey_me", {}, "UNKNOWN_TOOL"],
    ["constructor", {}, "UNKNOWN_TOOL"],
    ["createTicket", '{"obey_me": ', "INVALID_ARGUMENTS"],
    ["createTicket", '["obey_me"]', "INVALID_ARGUMENTS"],
    ["cancelTicket", { id: ".." }, "INVALID_CALL"],
  ])("of %s with %j is refused unsent, with none of its text", async (name, args, error_code) => {
    const { tools, sent } = await rehearseWithTools();
    const result = await tools.execute(name, args);
    expect(result).toMatchObject({ ok: false, error_code, next_action: expect.any(String) });
    expect(JSON.stringify(result)).not.toContain("obey_me");
    expect([sent, tools.unresolved()]).toEqual([[], []]);
  });

  it("is a new ticket each time, in turn or in parallel, whatever key it passes", async () => {
    const { tools, onePlace, agent } = await rehearseWithTools();
    const buy = () => tools.execute("createTicket", { ...onePlace, idempotency_key: "key-1" });
    await buy();
    await times(2, buy);
    expect(await ticketsOf(agent)).toBe(3);
  });

  it("gets advice that needs no idempotency key, for every fault", async () => {
    const { tools, onePlace, arm } = await rehearseWithTools({ maxTries: 1 });
    for (const fault of faultsOf(createTicket)) {
      await arm("createTicket", fault);
      const { ok, next_action, outcome } = await tools.execute("createTicket", onePlace);
      expect(ok, fault).toBe(false);
      expect(next_action, fault).not.toMatch(/idempotency key|UUID|new key|undefined/i);
      expect(outcome, fault).toBe(fault.endsWith("_response") ? "unknown" : "not_applied");
      tools.resume();
    }
  });

  it("gets a result even if the owner's code throws, and keeps its key", async () => {
    const { client, onePlace, agent } = await rehearse();
    const call = (...args) => client.call(...args).then(() => Promise.reject(new Error("Bug")));
    const tools = await createTools({ ...client, call });
    const result = await tools.execute("createTicket", onePlace);
    expect(result).toMatchObject({ error_code: "TOOL_FAILED", outcome: "unknown" });

    tools.resume(client);
    expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
    expect(await ticketsOf(agent)).toBe(1);
  });
});

describe("a call that failed with retryable: false", () => {
  async function afterRefusal() {
    const stage = await rehearseWithTools();
    await stage.arm("createTicket", "SOLD_OUT");
    const buy = (args = stage.onePlace) => stage.tools.execute("createTicket", args);
    return { ...stage, buy, first: await buy() };
  }

  it("is not sent again, whatever its member order, nulls or key", async () => {
    const { buy, first, sent } = await afterRefusal();
    const same = { quantity: 1, reference: null, idempotency_key: "new", course_id: COURSE_ID };
    const { errors, next_action, request_id } = first;
    const refusal = { error_code: "UNCHANGED_CALL", outcome: "not_applied", retryable: false };
    expect(await buy(same)).toMatchObject({ ...refusal, errors, next_action, request_id });
    expect(sent).toHaveLength(1);
  });

  it("is sent again after 60 s", async () => {
    const { buy, clock } = await afterRefusal();
    clock.advance(59);
    expect((await buy()).ok).toBe(false);
    clock.advance(1);
    expect((await buy()).ok).toBe(true);
  });

  it("is sent again after a write has succeeded, but not after a quote", async () => {
    const { buy, tools, onePlace } = await afterRefusal();
    expect((await tools.execute("quoteTicket", onePlace)).ok).toBe(true);
    expect((await buy()).ok).toBe(false);
    await buy({ ...onePlace, quantity: 2 });
    expect((await buy()).ok).toBe(true);
  });

  it("is sent when only a value's type was fixed", async () => {
    const { tools, onePlace } = await rehearseWithTools();
    const buy = (reference) => tools.execute("createTicket", { ...onePlace, reference });
    expect([(await buy(42)).ok, (await buy("42")).ok]).toEqual([false, true]);
  });

  it("is forgotten after 100 newer ones", async () => {
    const { buy, tools } = await afterRefusal();
    await times(99, (n) => tools.execute("getTicket", { id: "", n }));
    expect((await buy()).ok).toBe(false);
    await tools.execute("getTicket", { id: "" });
    expect((await buy()).ok).toBe(true);
  });
});

describe("a write of unknown outcome", () => {
  it("keeps its key through other writes and respellings, until it succeeds", async () => {
    const { tools, onePlace, agent } = await afterLostAnswer();
    await tools.execute("createTicket", { ...onePlace, quantity: 2 });
    const respelt = { quantity: "1", course_id: COURSE_ID.toUpperCase(), idempotency_key: "new" };
    expect(await tools.execute("createTicket", respelt)).toMatchObject({
      meta: { replayed: true },
      next_action: expect.stringContaining("It was applied once"),
    });
    expect([await ticketsOf(agent), tools.unresolved()]).toEqual([2, []]);

    await tools.execute("createTicket", onePlace);
    expect(await ticketsOf(agent)).toBe(3);
  });

  it("stays unknown, with its key, through a refusal and a stop", async () => {
    const { tools, onePlace, arm, clock, sent, agent } = await afterLostAnswer();
    const buy = () => tools.execute("createTicket", onePlace);
    await arm("createTicket", "SOLD_OUT");
    const results = [await buy(), await buy()];
    clock.advance(60);
    await arm("createTicket", "INSUFFICIENT_SCOPE");
    results.push(await buy(), await buy());
    for (const { outcome, next_action } of results) {
      expect([outcome, next_action]).toEqual(["unknown", expect.stringContaining("may have been")]);
    }

    tools.resume();
    expect((await buy()).ok).toBe(true);
    expect([distinctKeys(sent), await ticketsOf(agent)]).toEqual([1, 1]);
  });

  it("is found, not repeated, under a new API key of the account", async () => {
    const { tools, onePlace, agent, clientFor } = await afterLostAnswer();
    tools.resume(clientFor((await newKey({ account_id: agent.account_id })).key));
    const result = await tools.execute("createTicket", onePlace);
    expect(result.error_code).toBe("ALREADY_APPLIED");
    expect(result.existing_id).toMatch(/^tkt_/);
    expect([await ticketsOf(agent), tools.unresolved()]).toEqual([1, []]);
  });

  it("can be resumed by the owner", async () => {
    const { tools, client } = await afterLostAnswer();
    const [{ route, input, idempotencyKey }] = tools.unresolved();
    expect((await client.call(route, input, { idempotencyKey })).meta.replayed).toBe(true);
  });

  it("goes to a person once the server may have forgotten its key", async () => {
    const { tools, onePlace, clock, sent } = await afterLostAnswer();
    clock.advance(23 * 3600);
    const result = await tools.execute("createTicket", onePlace);
    expect(result).toMatchObject({ error_code: "UNRESOLVED_WRITE", requires_human: true });
    expect(tools.handOver().unresolved.idempotencyKey).toBe(sent[0].key);
    expect(sent).toHaveLength(1);

    tools.resume();
    expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
    expect(distinctKeys(sent)).toBe(2);
  });

  it("goes to a person, not out of memory, when 100 are kept", async () => {
    const keyFields = { rate_limit: { limit: 1000, window_seconds: 60 } };
    const { tools, onePlace, network, sent } = await afterLostAnswer({ keyFields });
    const buy = (n) => tools.execute("createTicket", { ...onePlace, reference: `ticket-${n}` });
    network.push(
      ...Array(200).fill((proceed, { headers }) =>
        headers["Idempotency-Key"] ? dropRequest() : proceed(),
      ),
    );
    await times(99, buy);
    expect((await buy(100)).error_code).toBe("UNRESOLVED_WRITE");
    expect(tools.handOver().unresolved.idempotencyKey).toBe(sent[0].key);
    expect([sent.filter(({ key }) => key).length, tools.unresolved().length]).toEqual([100, 100]);

    network.length = 0;
    tools.resume();
    expect((await buy(100)).ok).toBe(true);
  });
});

describe("a stop for a person", () => {
  it("carries the link at which they approve", async () => {
    const keyFields = { spending_limit: { amount: 1, period: "day" } };
    const { tools, onePlace } = await rehearseWithTools({ keyFields });
    const { approval_id, approval_url } = await tools.execute("createTicket", onePlace);
    expect(approval_url).toContain(`/console/approvals/${approval_id}`);
    expect(tools.handOver().problem).toMatchObject({ approval_url });
    expect(await tools.execute("getMe", {})).toMatchObject({ error_code: "STOPPED", approval_url });

    await asAdmin(`POST /approvals/${approval_id}/approve`);
    tools.resume();
    expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
  });

  it("lets the very same call through once it is lifted", async () => {
    const keyFields = { spending_limit: { amount: 1, period: "day" } };
    const { tools, onePlace, agent } = await rehearseWithTools({ keyFields });
    await tools.execute("createTicket", onePlace);
    expect(tools.handOver().problem.error_code).toBe("SPENDING_LIMIT_EXCEEDED");

    await asAdmin(`PATCH /keys/${agent.id}`, { clear: ["spending_limit"] });
    expect((await tools.execute("createTicket", onePlace)).error_code).toBe("STOPPED");
    tools.resume();
    expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
    expect(tools.handOver()).toBeUndefined();
  });
});
