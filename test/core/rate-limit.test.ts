import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { parseList } from "structured-headers";
import { describe, expect, it } from "vitest";
import { newSecret } from "../../src/core/access/secret.ts";
import { stopClock } from "../support/clock.ts";
import { callsDuring, interceptStorage, loseCalls } from "../support/faults.ts";
import { send, tally, times } from "../support/http.ts";
import { asAdmin, limiterOf, newKey } from "../support/keys.ts";

const limited = (limit, window_seconds) => newKey({ rate_limit: { limit, window_seconds } });
const me = ({ key }, address) => send("GET /me", { key, address });
const storedFor = (caller) =>
  runInDurableObject(limiterOf(caller), (_, { storage }) => [...storage.kv.list()]);

describe("a key's rate limit", () => {
  it("lets exactly 10 of 80 simultaneous calls through at a limit of 10", async () => {
    const caller = await limited(10, 3600);
    expect(tally(await times(80, () => me(caller)))).toEqual({ 200: 10, RATE_LIMIT_EXCEEDED: 70 });
  });

  it("is 60 a minute by default, in headers that parse as structured fields", async () => {
    const { headers } = await me(await newKey({ rate_limit: null }));
    const parsed = (name) =>
      parseList(headers.get(name)).map(([item, parameters]) => [
        item,
        Object.fromEntries(parameters),
      ]);
    expect(parsed("RateLimit-Policy")).toEqual([["key", { q: 60, w: 60 }]]);
    expect(parsed("RateLimit")).toEqual([["key", { a: 59, w: 1 }]]);
  });

  it.each([
    [1, 1, 1],
    [3, 10, 4],
    [7, 60, 9],
    [10, 1, 1],
    [2, 86_400, 43_200],
  ])("at %i in %i s asks for %i s, which is always enough", async (limit, window, wait) => {
    const clock = stopClock();
    const caller = await limited(limit, window);
    await times(limit, () => me(caller));
    const refused = await me(caller);
    expect(refused.body.detail).toBe(`${limit} of ${limit} requests in ${window} s are used.`);
    expect(refused.body.retry_after_seconds).toBe(wait);
    expect(refused.headers.get("RateLimit")).toBe(`"key";a=0;w=${wait}`);

    for (let round = 0; round < 12; round++) {
      const answer = await me(caller);
      if (answer.status === 200) continue;
      clock.advance(Number(answer.headers.get("Retry-After")));
      expect((await me(caller)).status).toBe(200);
    }
  });

  it("admits a caller who waited as asked, though another was refused meanwhile", async () => {
    const clock = stopClock();
    const caller = await limited(1, 2);
    await me(caller);
    expect((await me(caller)).body.retry_after_seconds).toBe(2);
    clock.advance(1.5);
    expect((await me(caller)).status).toBe(429);
    clock.advance(0.5);
    expect((await me(caller)).status).toBe(200);
  });

  it("refills evenly, and refusals use none of it", async () => {
    const clock = stopClock();
    const caller = await limited(6, 60);
    await times(6, () => me(caller));
    for (let second = 0; second < 9; second++) {
      clock.advance(1.1);
      expect((await me(caller)).status).toBe(429);
    }
    clock.advance(20.1);
    expect(tally(await times(5, () => me(caller)))).toEqual({ 200: 3, RATE_LIMIT_EXCEEDED: 2 });
  });

  it("keeps its count when the limiter is evicted", async () => {
    stopClock();
    const caller = await limited(10, 60);
    await times(7, () => me(caller));
    await evictDurableObject(limiterOf(caller));
    expect(tally(await times(6, () => me(caller)))).toEqual({ 200: 3, RATE_LIMIT_EXCEEDED: 3 });
  });

  it("costs an agent no extra trip after its limiter was evicted", async () => {
    const caller = await limited(60, 60);
    await me(caller);
    await evictDurableObject(limiterOf(caller));
    const calls = await callsDuring(() => me(caller));
    expect(calls.map(({ target }) => target)).toEqual(["object", "d1"]);
  });

  it("stores no count for a caller who stays within its rate", async () => {
    const clock = stopClock();
    const caller = await limited(60, 60);
    for (let call = 0; call < 5; call++, clock.advance(1)) await me(caller);
    expect((await storedFor(caller)).map(([name]) => name)).toEqual(["grant"]);
  });

  it("answers repeats within a second of a 429 with no I/O", async () => {
    const clock = stopClock();
    const caller = await limited(1, 60);
    await times(2, () => me(caller));
    clock.advance(0.9);
    const calls = await callsDuring(async () => {
      expect(tally(await times(10, () => me(caller)))).toEqual({ RATE_LIMIT_EXCEEDED: 10 });
    });
    expect(calls).toEqual([]);
  });

  it("takes a raised limit at once, and keeps what was used", async () => {
    stopClock();
    const caller = await limited(2, 86_400);
    await times(3, () => me(caller));
    await asAdmin(`PATCH /keys/${caller.id}`, { rate_limit: { limit: 5, window_seconds: 60 } });
    expect(tally(await times(5, () => me(caller)))).toEqual({ 200: 3, RATE_LIMIT_EXCEEDED: 2 });
  });

  it("takes a lowered limit with no debt", async () => {
    stopClock();
    const caller = await limited(10, 3600);
    await times(8, () => me(caller));
    await asAdmin(`PATCH /keys/${caller.id}`, { rate_limit: { limit: 2, window_seconds: 10 } });
    expect((await me(caller)).body.retry_after_seconds).toBe(5);
  });

  it("gives no free pass when the limiter cannot be reached", async () => {
    const caller = await limited(10, 60);
    await me(caller);
    loseCalls((call) => call.target === "object");
    expect((await me(caller)).body.error_code).toBe("SERVICE_UNAVAILABLE");
  });
});

describe("unknown keys", () => {
  it("are limited by address, store nothing, and lock out no key in use", async () => {
    const clock = stopClock();
    const [caller, address] = [await newKey(), crypto.randomUUID()];
    await me(caller, address);

    const guesses = Array.from({ length: 23 }, () => ({ key: newSecret() }));
    const answers = [];
    for (const guess of guesses) answers.push(await me(guess, address));
    expect(tally(answers)).toEqual({ UNAUTHENTICATED: 20, RATE_LIMIT_EXCEEDED: 3 });
    expect(await callsDuring(() => me({ key: newSecret() }, address))).toEqual([]);
    expect(await storedFor(guesses[0])).toEqual([]);

    expect((await me(caller, address)).status).toBe(200);
    expect((await me(guesses[22], "another address")).status).toBe(401);
    clock.advance(answers[22].body.retry_after_seconds);
    expect((await me(guesses[22], address)).status).toBe(401);
  });

  it("pay for a simultaneous burst with a longer wait, across an IPv6 network", async () => {
    stopClock();
    let arrived = 0;
    interceptStorage(async (call, proceed) => {
      if (call.target === "object") arrived++;
      while (arrived < 30) await scheduler.wait(2);
      return proceed();
    });
    await times(30, (i) => me({ key: newSecret() }, `2001:db8:1:2::${i}`));
    expect((await me({ key: newSecret() }, "2001:db8:1:2::ff")).body.retry_after_seconds).toBe(33);
  });

  it.each([
    ["2001:db8::", "2001:0DB8:0:0:ffff::1", "2001:db8:0:1::1"],
    ["::ffff:192.0.2.", "192.0.2.1", "::ffff:192.0.2.2"],
  ])("from %s… count against %s, and not against %s", async (prefix, same, other) => {
    stopClock();
    await times(20, (i) => me({ key: newSecret() }, prefix + (prefix.endsWith(":") ? i + 1 : 1)));
    expect((await me({ key: newSecret() }, same)).status).toBe(429);
    expect((await me({ key: newSecret() }, other)).status).toBe(401);
  });

  it("keep no new key out when one of them is retried in a loop", async () => {
    stopClock();
    const [looping, address] = [{ key: newSecret() }, crypto.randomUUID()];
    const answers = [];
    for (let i = 0; i < 40; i++) answers.push(await me(looping, address));
    expect(answers.at(-1).status).toBe(429);
    expect((await me(await newKey(), address)).status).toBe(200);
  });

  it("keep no new key out when one of them is sent many times at once", async () => {
    stopClock();
    const [looping, address] = [{ key: newSecret() }, crypto.randomUUID()];
    await times(40, () => me(looping, address));
    expect((await me(await newKey(), address)).status).toBe(200);
  });

  it("cost no I/O when they are junk, which keeps no new key out", async () => {
    stopClock();
    const [caller, address] = [await newKey(), crypto.randomUUID()];
    const mistyped = caller.key.replace(/.$/, (last) => (last === "0" ? "1" : "0"));
    const calls = await callsDuring(async () => {
      const answers = await times(25, (i) => me({ key: i % 2 ? mistyped : "junk" }, address));
      expect(tally(answers)).toEqual({ UNAUTHENTICATED: 20, RATE_LIMIT_EXCEEDED: 5 });
    });
    expect(calls).toEqual([]);
    expect((await me(caller, address)).status).toBe(200);
  });
});
it.each([":", "1::2::3", "2001:db8::g", "192.0.2.1:443", "[::1]", "::1, ::2", "fe80::1%eth0", ""])(
  "are answered as usual from the malformed address %j",
  async (address) => {
    expect((await me({ key: newSecret() }, address)).status).toBe(401);
    expect((await me(await newKey(), address)).status).toBe(200);
  },
);
