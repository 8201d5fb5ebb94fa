// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { rehearseWithTools } from "../client/rehearsal.ts";
import { useTickets } from "../support/box-office.ts";
import { times } from "../support/http.ts";

useTickets();

const oneCallEvery = (seconds) => ({
  keyFields: { rate_limit: { limit: 1, window_seconds: seconds } },
});

it("sits out a short wait, and sends nothing before it is over", async () => {
  const { tools, onePlace, sent } = await rehearseWithTools(oneCallEvery(30));

  await tools.execute("quoteTicket", onePlace);
  const placed = await tools.execute("createTicket", onePlace);

  expect(placed.ok).toBe(true);
  expect(sent.map(({ status }) => status)).toEqual([200, 429, 201]);
  expect(sent[2].at - sent[1].at).toBeGreaterThanOrEqual(30_000);
});

it("passes a long wait on, and holds an impatient caller to it", async () => {
  const { tools, onePlace, sent, clock } = await rehearseWithTools(oneCallEvery(3600));

  await tools.execute("quoteTicket", onePlace);
  const limited = await tools.execute("createTicket", onePlace);
  expect(limited).toMatchObject({ error_code: "RATE_LIMIT_EXCEEDED", retry_after_seconds: 3600 });

  clock.advance(3599);
  const [early] = await times(3, () => tools.execute("getMe"));
  expect(early).toMatchObject({ ok: false, retryable: true, retry_after_seconds: 1 });

  clock.advance(early.retry_after_seconds);
  expect((await tools.execute("createTicket", onePlace)).ok).toBe(true);
  expect(sent.map(({ status }) => status)).toEqual([200, 429, 201]);
});
