import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { stopClock } from "../support/clock.ts";
import { callsDuring, loseCalls } from "../support/faults.ts";
import { send, tally, times } from "../support/http.ts";
import { asAdmin, BUSY, newKey } from "../support/keys.ts";

const me = ({ key }) => send("GET /me", { key });

async function inTurn(count, caller) {
  const answers = [];
  for (let call = 0; call < count; call++) answers.push(await me(caller));
  return answers;
}

const limiterCallsDuring = async (action) =>
  (await callsDuring(action)).filter(({ method }) => method === "admit").length;

it("spares a busy key most of its trips to the limiter, and counts down as if it made them", async () => {
  stopClock();
  const caller = await newKey({ rate_limit: BUSY });
  let answers;
  const trips = await limiterCallsDuring(async () => {
    answers = await inTurn(50, caller);
  });
  expect(trips).toBe(3);
  const available = answers.map(({ headers }) =>
    Number(/a=(\d+)/.exec(headers.get("RateLimit"))[1]),
  );
  expect(available).toEqual(answers.map((_, call) => BUSY.limit - 1 - call));
});

it("lends nothing at the default rate", async () => {
  const caller = await newKey({ rate_limit: null });
  expect(await limiterCallsDuring(() => inTurn(10, caller))).toBe(10);
});

it("ends a lease after a second", async () => {
  const clock = stopClock();
  const caller = await newKey({ rate_limit: BUSY });
  await me(caller);
  clock.advance(1);
  expect(await limiterCallsDuring(() => me(caller))).toBe(1);
});

it("lets exactly the limit through, and asks for a wait that is enough", async () => {
  const clock = stopClock();
  const caller = await newKey({ rate_limit: { limit: 100, window_seconds: 5 } });
  const answers = [...(await times(60, () => me(caller))), ...(await inTurn(60, caller))];
  expect(tally(answers)).toEqual({ 200: 100, RATE_LIMIT_EXCEEDED: 20 });
  clock.advance(answers.at(-1).body.retry_after_seconds);
  expect((await me(caller)).status).toBe(200);
});

it("refills nothing that is still on loan", async () => {
  const clock = stopClock();
  const caller = await newKey({ rate_limit: { limit: 100, window_seconds: 5 } });
  await me(caller);
  clock.advance(0.99);
  expect(tally(await inTurn(120, caller))[200]).toBe(100);
});

it("gives only what was prepaid while the limiter is down", async () => {
  stopClock();
  const caller = await newKey({ rate_limit: BUSY });
  await me(caller);
  loseCalls((call) => call.target === "object");
  expect(tally(await inTurn(12, caller))).toEqual({ 200: 8, SERVICE_UNAVAILABLE: 4 });
});

it("holds a leased key to a change at once, of which it was not told", async () => {
  stopClock();
  const caller = await newKey({ rate_limit: BUSY });
  await me(caller);
  await env.DB.prepare("update api_keys set revoked_at = created_at where id = ?")
    .bind(caller.id)
    .run();
  expect((await me(caller)).body.error_code).toBe("API_KEY_REVOKED");
});

it("takes a lowered limit at once", async () => {
  stopClock();
  const caller = await newKey({ rate_limit: BUSY });
  await me(caller);
  await asAdmin(`PATCH /keys/${caller.id}`, { rate_limit: { limit: 2, window_seconds: 60 } });
  expect(tally(await inTurn(5, caller))[200] ?? 0).toBeLessThanOrEqual(2);
});
