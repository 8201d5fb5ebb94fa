import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createTools } from "../../client/index.ts";
import { COURSE_ID, ticketsOf, useTickets } from "../support/box-office.ts";
import { newKey } from "../support/keys.ts";
import { dropAnswer, dropRequest, rehearse, rehearseWithTools } from "./rehearsal.ts";

useTickets();

/** They differ only in ways that a careless comparison would miss. */
const NAMES = ["Flat 1 12 High St", "Flat 11 2 High St", "flat 1 12 high st"];

const ticketFor = (name) => ({
  course_id: COURSE_ID,
  quantity: 1,
  guest: { country: "TR", name },
});

const SPELLINGS = [
  (ticket) => ticket,
  (ticket) => ({ ...ticket, quantity: "1.0" }),
  (ticket) => JSON.stringify(ticket).replace('"quantity":1', '"quantity":1.0'),
  (ticket) => Object.fromEntries(Object.entries(ticket).reverse()),
  (ticket) => ({ ...ticket, course_id: ticket.course_id.toUpperCase() }),
  (ticket) => ({ ...ticket, course_id: `${ticket.course_id}\u200b` }),
  (ticket) => ({ ...ticket, items: [], reference: "", guest: { ...ticket.guest, phone: "" } }),
];

const namesBooked = async (client) =>
  (await Array.fromAsync(client.list("GET /test-tickets"))).map(({ guest }) => guest.name).sort();

/** `lose` makes a call whose write, but no question before it, meets the fault. */
async function stage(options) {
  const rehearsal = await rehearseWithTools({ maxTries: 1, ...options });
  const { tools, network } = rehearsal;
  async function lose(fault, name, args) {
    const onWrite = (proceed, { headers }) =>
      headers["Idempotency-Key"] ? fault(proceed) : proceed();
    network.push(onWrite, onWrite, onWrite);
    expect(await tools.execute(name, args)).toMatchObject({ ok: false, outcome: "unknown" });
    network.length = 0;
  }
  return { ...rehearsal, lose, tickets: NAMES.map((name) => ticketFor(name)) };
}

describe("after a lost answer", () => {
  it.each(SPELLINGS.map((spell, n) => [n, spell]))("spelling %i replays", async (_, spell) => {
    const { tools, lose, tickets, agent } = await stage();
    await lose(dropAnswer, "createTicket", tickets[0]);
    expect((await tools.execute("createTicket", spell(tickets[0]))).meta.replayed).toBe(true);
    expect([await ticketsOf(agent), tools.unresolved()]).toEqual([1, []]);
  });

  it("a write that only looks alike is another, and the first stays unresolved", async () => {
    const { tools, lose, tickets, client } = await stage();
    await lose(dropAnswer, "createTicket", tickets[0]);
    expect((await tools.execute("createTicket", tickets[1])).ok).toBe(true);
    expect(tools.unresolved()).toMatchObject([{ input: tickets[0] }]);

    expect((await tools.execute("createTicket", tickets[0])).meta.replayed).toBe(true);
    expect(await namesBooked(client)).toEqual(NAMES.slice(0, 2));
  });

  it("the id in the path counts, but not its letter case", async () => {
    const { tools, lose, onePlace } = await stage();
    const buy = async () => (await tools.execute("createTicket", onePlace)).data.id;
    const [first, second] = [await buy(), await buy()];
    await lose(dropAnswer, "cancelTicket", { id: first });

    expect((await tools.execute("cancelTicket", { id: second })).data.id).toBe(second);
    const repeat = await tools.execute("cancelTicket", { id: first.toUpperCase() });
    expect([repeat.data.id, repeat.meta.replayed, tools.unresolved()]).toEqual([first, true, []]);
  });

  it("a new API key can tell another write from the repeat", async () => {
    const { tools, lose, tickets, agent, clientFor } = await stage();
    await lose(dropAnswer, "createTicket", tickets[0]);
    tools.resume(clientFor((await newKey({ account_id: agent.account_id })).key));

    expect((await tools.execute("createTicket", tickets[1])).ok).toBe(true);
    const repeat = await tools.execute("createTicket", SPELLINGS[1](tickets[0]));
    expect([repeat.error_code, await ticketsOf(agent)]).toEqual(["ALREADY_APPLIED", 2]);
  });

  it("a call that cannot be compared writes nothing, and stays unknown", async () => {
    const { tools, lose, tickets, network, agent } = await stage();
    await lose(dropAnswer, "createTicket", tickets[0]);
    network.push(dropAnswer);
    const result = await tools.execute("createTicket", SPELLINGS[1](tickets[0]));
    expect(result).toMatchObject({ retryable: true, outcome: "unknown" });
    expect([await ticketsOf(agent), tools.unresolved().length]).toEqual([1, 1]);
  });

  it("an invalid call gets its own field errors", async () => {
    const { tools, lose, tickets } = await stage();
    await lose(dropAnswer, "createTicket", tickets[0]);
    expect(await tools.execute("createTicket", { ...tickets[0], quantity: 0 })).toMatchObject({
      error_code: "VALIDATION_FAILED",
      outcome: "not_applied",
      errors: [{ field: "quantity" }],
    });
  });

  it("one request an hour is enough to finish", async () => {
    const keyFields = { rate_limit: { limit: 1, window_seconds: 3600 } };
    const { tools, lose, tickets, clock } = await stage({ keyFields });
    await lose(dropAnswer, "createTicket", tickets[0]);
    const results = [];
    for (let hour = 0; hour < 3; hour++) {
      clock.advance(3600);
      results.push(await tools.execute("createTicket", SPELLINGS[1](tickets[0])));
    }
    expect(results).toMatchObject([{ status: 429 }, { status: 429 }, { meta: { replayed: true } }]);
  });
});

it.each([
  ["invalid", { quantity: 0 }],
  ["too large", { reference: "x".repeat(70_000) }],
])("a lost request that was %s holds up no other", async (_, fields) => {
  const { tools, lose, onePlace } = await stage();
  await lose(dropRequest, "createTicket", { ...onePlace, ...fields });
  expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
});

it("a fingerprint writes nothing, even if the input has a key", async () => {
  const { client, onePlace, agent } = await rehearse();
  const fingerprint = await client.fingerprint("POST /test-tickets", {
    ...onePlace,
    idempotency_key: "a",
  });
  expect([typeof fingerprint, await ticketsOf(agent)]).toEqual(["string", 0]);
});

it("each intended write happens once, whatever is lost and however it is respelt", async () => {
  const { clientFor, network } = await rehearse({ maxTries: 1 });
  const faults = { none: (proceed) => proceed(), dropRequest, dropAnswer };
  const step = fc.record({
    name: fc.constantFrom(...NAMES),
    spelling: fc.nat(SPELLINGS.length - 1),
    losses: fc.array(fc.constantFrom(...Object.keys(faults)), { maxLength: 3 }),
  });

  async function converse(steps) {
    const client = clientFor((await newKey()).key);
    const tools = await createTools(client);
    // A call after a success is a new intention. A call after a failure repeats the last one.
    const [intended, unfinished] = [[], new Set()];
    async function call({ name, spelling = 0, losses = [] }) {
      if (!unfinished.has(name)) intended.push(name);
      network.push(...losses.map((loss) => faults[loss]));
      const args = SPELLINGS[spelling](ticketFor(name));
      const { ok } = await tools.execute("createTicket", args);
      network.length = 0;
      if (ok) unfinished.delete(name);
      else unfinished.add(name);
    }

    for (const each of steps) await call(each);
    const listed = tools.unresolved().map(({ input }) => input.guest.name);
    expect(listed).toEqual([...new Set(listed)].filter((name) => unfinished.has(name)));

    for (const name of [...unfinished]) await call({ name });
    expect([await namesBooked(client), tools.unresolved()]).toEqual([intended.sort(), []]);
  }

  const conversation = fc.array(step, { minLength: 3, maxLength: 8 });
  await fc.assert(fc.asyncProperty(conversation, converse), { seed: 10, numRuns: 20 });
}, 60_000);
