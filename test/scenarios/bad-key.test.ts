// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { createTools } from "../../client/index.ts";
import { errorOf, rehearse, rehearseWithTools } from "../client/rehearsal.ts";
import { useTickets } from "../support/box-office.ts";
import { asAdmin, newKey } from "../support/keys.ts";
import { logLines } from "../support/logs.ts";

useTickets();

it("makes one call with a revoked key, then hands over to a person", async () => {
  const { tools, onePlace, agent, sent, clientFor, clock } = await rehearseWithTools();
  await asAdmin(`POST /keys/${agent.id}/revoke`);

  const results = await Promise.all([
    tools.execute("createTicket", onePlace),
    tools.execute("listTickets"),
  ]);
  clock.advance(600);
  results.push(await tools.execute("createTicket", onePlace));
  expect(sent.map(({ status }) => status)).toEqual([401]);

  // The person and the caller get the same request id, and it leads to the log.
  const { problem } = tools.handOver();
  expect(problem.error_code).toBe("API_KEY_REVOKED");
  expect(logLines.find((line) => line.includes(problem.request_id))).toContain("API_KEY_REVOKED");
  for (const { requires_human, next_action } of results) {
    expect(requires_human).toBe(true);
    expect(next_action).toContain(problem.request_id);
  }

  const replacement = await newKey({ account_id: agent.account_id });
  tools.resume(clientFor(replacement.key));
  expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
});

it("makes one call with a key that never worked, and gives the caller no tools", async () => {
  const { agent, sent, clientFor } = await rehearse();

  const { problem } = await errorOf(createTools(clientFor(agent.key.slice(0, -1))));

  expect(sent.map(({ status }) => status)).toEqual([401]);
  expect(problem).toMatchObject({ error_code: "UNAUTHENTICATED", requires_human: true });
  expect(problem.next_action).toContain(problem.request_id);
});
