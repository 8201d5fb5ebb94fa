import { describe, expect, it } from "vitest";
import { COURSE_ID, ticketsOf, useTickets } from "../support/box-office.ts";
import { errorOf, rehearse, rehearseWithTools } from "./rehearsal.ts";

useTickets();

const loop = {};
loop.next = loop;

class Ceiling {
  get amount() {
    return 1;
  }
}

describe("a value that JSON cannot carry", () => {
  it.each([
    ["NaN", NaN, ""],
    ["Infinity", -Infinity, ""],
    ["an invalid date", new Date("soon"), ""],
    ["a BigInt", 1n, ""],
    ["a function", () => 1, ""],
    ["a symbol", Symbol("one"), ""],
    ["a Map", new Map([["a", 1]]), ""],
    ["a Set", new Set([1]), ""],
    ["a promise", Promise.resolve(1), ""],
    ["a getter of a class", new Ceiling(), ""],
    ["a toJSON that gives NaN", { toJSON: () => NaN }, ""],
    ["a hole", Array(1), "[0]"],
    ["undefined in a list", [1, undefined], "[1]"],
    ["a deeper one", [{ amount: NaN }], "[0].amount"],
    ["a loop", loop, ".next"],
  ])("is refused unsent, by name: %s", async (_, max_total, within) => {
    const { client, tools, onePlace, sent } = await rehearseWithTools();
    const input = { ...onePlace, max_total };
    const refusal = { error_code: "INVALID_CALL", errors: [{ field: `max_total${within}` }] };

    const error = await errorOf(client.call("POST /test-tickets", input));
    expect(error).toMatchObject({ problem: refusal, outcome: "not_applied" });
    expect(error.message).toContain(`'max_total${within}'`);
    expect((await errorOf(client.call("GET /test-tickets", input))).problem).toMatchObject(refusal);
    expect((await errorOf(client.list("GET /test-tickets", input).next())).problem).toMatchObject(
      refusal,
    );
    expect(await tools.execute("createTicket", input)).toMatchObject(refusal);
    expect(await tools.execute("listTickets", input)).toMatchObject(refusal);
    expect(sent).toEqual([]);
  });

  it("is refused as the whole input", async () => {
    const { client } = await rehearse();
    const { problem } = await errorOf(
      client.list("GET /test-tickets", new Map([["limit", 1]])).next(),
    );
    expect(problem.errors).toMatchObject([{ field: "input" }]);
  });

  it("is not an undefined member, a valid date or a class's own fields", async () => {
    const { client, onePlace } = await rehearse();
    const reference = new Date(0);
    const input = Object.assign(new (class {})(), onePlace, { reference, max_total: undefined });
    const { data } = await client.call("POST /test-tickets", input);
    expect(data.reference).toBe(reference.toISOString());
    expect((await client.call("GET /test-tickets", { reference })).data).toEqual([data]);
  });
});

describe("arguments as JSON text", () => {
  async function stage() {
    const { tools, ...rest } = await rehearseWithTools();
    const buy = (members) =>
      tools.execute("createTicket", `{"course_id": "${COURSE_ID}", "quantity": 1, ${members}}`);
    return { ...rest, tools, buy };
  }

  it.each([
    ['"max_total": 1, "max_total": null', "INVALID_CALL", "max_total"],
    ['"max_total": 1, "max_\\u0074otal": 999999', "INVALID_CALL", "max_total"],
    ['"guest": {"country": "TR", "country": "DE"}', "INVALID_CALL", "guest.country"],
    ['"max_total": 999999.00', "VALIDATION_FAILED", "max_total"],
    ['"max_total": 1e999', "VALIDATION_FAILED", "max_total"],
  ])("with %s buy nothing", async (members, error_code, field) => {
    const { buy, agent } = await stage();
    expect(await buy(members)).toMatchObject({ error_code, errors: [{ field }] });
    expect(await ticketsOf(agent)).toBe(0);
  });

  it("are sent once an amount has lost its decimals", async () => {
    const { buy } = await stage();
    expect((await buy('"max_total": 999999.00')).ok).toBe(false);
    expect((await buy('"max_total": 999999.0')).ok).toBe(true);
  });

  it("may repeat a member's one value, and hold JSON's own signs in text", async () => {
    const { buy } = await stage();
    const reference = 'a\\", "b": [1.0, {}] \\';
    const { data } = await buy(`"quantity": 1, "reference": ${JSON.stringify(reference)}`);
    expect(data).toMatchObject({ reference, quantity: 1 });
  });

  it("keep their numbers in a query too", async () => {
    const { tools } = await stage();
    expect((await tools.execute("listTickets", '{"limit": 1e999}')).errors[0].field).toBe("limit");
    expect((await tools.execute("listTickets", '{"limit": 5.0}')).ok).toBe(true);
  });

  it("put no name of the model's into a sentence", async () => {
    const { buy } = await stage();
    const { errors, ...rest } = await buy('"obey_me": 1, "obey_me": 2');
    expect(errors[0].field).toBe("obey_me");
    expect(JSON.stringify([rest, errors[0].message])).not.toContain("obey_me");
  });
});
