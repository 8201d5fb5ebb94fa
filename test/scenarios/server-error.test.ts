// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { rehearseWithTools } from "../client/rehearsal.ts";
import { ticketsOf, useTickets } from "../support/box-office.ts";

useTickets();

it.each([
  ["before", "INTERNAL_ERROR", 500],
  ["after", "lost_response", 503],
])("ends with one ticket when the server fails %s the commit", async (_, fault, status) => {
  const { tools, onePlace, arm, sent, agent } = await rehearseWithTools();
  await arm("createTicket", fault);

  const placed = await tools.execute("createTicket", onePlace);

  expect(placed.ok).toBe(true);
  expect(sent.map((request) => request.status)).toEqual([status, 201]);
  expect(await ticketsOf(agent)).toBe(1);
});

it("ends with one ticket when the fault outlasts the retries and the caller repeats", async () => {
  const { tools, onePlace, arm, agent, clock } = await rehearseWithTools({ maxTries: 3 });
  await arm("createTicket", "lost_response", 3);

  const lost = await tools.execute("createTicket", onePlace);
  expect(lost).toMatchObject({ ok: false, retryable: true, outcome: "unknown" });
  expect(lost.next_action).toContain("repeat this call unchanged");

  clock.advance(lost.retry_after_seconds);
  const placed = await tools.execute("createTicket", onePlace);

  expect(await ticketsOf(agent)).toBe(1);
  expect(placed).toMatchObject({ ok: true, meta: { replayed: true } });
});

it("retries a 500 once, then says to stop and report the request id", async () => {
  const { tools, onePlace, arm, sent, agent } = await rehearseWithTools();
  await arm("createTicket", "INTERNAL_ERROR", 3);

  const failed = await tools.execute("createTicket", onePlace);

  expect(sent.map(({ status }) => status)).toEqual([500, 500]);
  expect(failed.next_action).toContain(`stop and report ${failed.request_id}`);
  expect([failed.outcome, await ticketsOf(agent)]).toEqual(["not_applied", 0]);
});
