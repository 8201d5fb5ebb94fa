// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { distinctKeys, rehearseWithTools } from "../client/rehearsal.ts";
import { ticketsOf, useTickets } from "../support/box-office.ts";

useTickets();

it("turns a proxy's HTML page into a result that the caller can act on", async () => {
  const { tools, onePlace, arm, sent, agent } = await rehearseWithTools({ maxTries: 2 });
  await arm("createTicket", "malformed_response", 2);

  const garbled = await tools.execute("createTicket", onePlace);
  expect(garbled).toMatchObject({
    ok: false,
    error_code: "UNREADABLE_ANSWER",
    status: 502,
    retryable: true,
    outcome: "unknown",
    next_action: expect.stringContaining("repeat this call unchanged"),
  });
  // Whoever wrote the page gets no word into the caller's context.
  expect(JSON.stringify(garbled)).not.toMatch(/html|Bad Gateway/i);

  const placed = await tools.execute("createTicket", onePlace);

  expect(placed.ok).toBe(true);
  expect(sent.map(({ status }) => status)).toEqual([502, 502, 201]);
  expect([distinctKeys(sent), await ticketsOf(agent)]).toEqual([1, 1]);
});
