// Every write of the API, and the faults that it may meet.
import { expect, onTestFinished, vi } from "vitest";
import { validCall } from "../support/calls.ts";
import { SERVED } from "../support/served.ts";
import { FAILURES } from "./failures.ts";

export const WRITES = SERVED.filter(({ operation }) => operation.kind === "write");

/** The settings make a write wake the webhook's sender, which has no URL and so posts nothing. */
export const SETTINGS = { WEBHOOK_URL: "http://localhost/", WEBHOOK_SECRET: "a".repeat(32) };

function neverAnswer() {
  queueMicrotask(() => vi.runOnlyPendingTimers());
  return new Promise(() => {});
}

const late = FAILURES["takes effect late"];

/** A lasting fault also meets every later call of its request, which therefore gives up. */
export const FAULTS = [
  { name: "fails before it takes effect", meet: FAILURES["fails before it takes effect"] },
  {
    name: "fails after it took effect",
    meet: FAILURES["fails after it took effect"],
    effect: true,
  },
  { name: "never answers, nor does any after it", meet: neverAnswer, lasts: true },
  { name: "takes effect before the retry", meet: late, effect: true, lasts: true, early: true },
  { name: "takes effect after the retry", meet: late, effect: true, lasts: true },
];

/** Time-outs then pass only when a call hangs, and take no time. */
export function stopTimers(...alsoStopped) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", ...alsoStopped] });
  onTestFinished(() => vi.useRealTimers());
}

export async function newWrite(operation, caller) {
  const { route, body } = await validCall(operation, caller);
  return { route, body, key: caller.key, via: caller.via, idempotencyKey: crypto.randomUUID() };
}

/** The real call, which then adds the rows that it has changed to `tally`. */
export const countingRows = (call, proceed, tally) => async () => {
  const results = await proceed();
  if (call.target === "d1") for (const { meta } of results) tally.rowsChanged += meta.changes;
  return results;
};

export function expectAdviceToRetry({ body }) {
  expect(body).toMatchObject({ error_code: "SERVICE_UNAVAILABLE", retryable: true });
  expect(body.next_action).toContain("with the same idempotency key");
}
