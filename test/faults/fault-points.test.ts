// Fails each call that a write makes to D1 or a Durable Object, in each way, and then each call
// that it makes because of that. It knows no operation, so a new write is covered as it is.
import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { interceptStorage } from "../support/faults.ts";
import { deployment, send } from "../support/http.ts";
import { limiterOf } from "../support/keys.ts";
import { useLessonTables } from "../support/lessons.ts";
import { land } from "./failures.ts";
import { isLongRun } from "./runs.ts";
import {
  countingRows,
  expectAdviceToRetry,
  FAULTS,
  newWrite,
  SETTINGS,
  stopTimers,
  WRITES,
} from "./writes.ts";

useLessonTables();

/** To fail before or after it takes effect is all one to a call that only reads. */
const faultsFor = (call) =>
  FAULTS.filter(({ effect }) => !effect || call.writes || call.target === "object");

/** Sends a write whose nth call to storage meets `faults[n]`, and counts the rows it changes. */
async function attempt({ route, ...options }, faults = []) {
  const made = { stragglers: [], rowsChanged: 0 };
  let next = 0;
  let lasting;
  const { calls, stop } = interceptStorage((call, proceed) => {
    const counted = countingRows(call, proceed, made);
    const fault = lasting ?? faults[next++];
    if (fault?.lasts) lasting = fault;
    return fault ? fault.meet(counted, made.stragglers) : counted();
  });
  const answer = await send(route, options).finally(stop);
  return Object.assign(made, { answer, calls });
}

/** Calls `run` with no fault, then with each fault on each call that a run is seen to make. */
async function explore(run, depth, faults = [], story = []) {
  const { calls } = await run(faults).catch((error) => {
    error.message = `When ${story.join(", and ") || "nothing fails"}: ${error.message}`;
    throw error;
  });
  if (story.length === depth || faults.at(-1)?.lasts) return;

  for (const [n, call] of [...calls.entries()].slice(faults.length)) {
    const name = call.method ?? (call.writes ? "a D1 write" : "a D1 read");
    for (const fault of faultsFor(call)) {
      const further = Object.assign([...faults], { [n]: fault });
      await explore(run, depth, further, [...story, `call ${n + 1} (${name}) ${fault.name}`]);
    }
  }
}

/** So that the limiter's own read of D1 is among the next request's calls. */
const forgetGrant = (caller) => limiterOf(caller).forgetGrant();

describe.each(WRITES)("$id", ({ operation, main }) => {
  const via = deployment(SETTINGS, main);
  // How many faults one request meets. All writes share their retry loop, so by default only the
  // first is followed to the end of every path.
  const depth = isLongRun || operation === WRITES[0].operation ? Infinity : 2;

  it("happens exactly once, whichever calls fail, if it is retried as advised", async () => {
    stopTimers();
    let rowsOfOneWrite;
    await explore(async (faults) => {
      // A new account each time, in case the operation has a cap for each.
      const caller = await newAdmin({ via });
      const write = await newWrite(operation, caller);
      await forgetGrant(caller);

      const first = await attempt(write, faults);
      rowsOfOneWrite ??= first.rowsChanged;
      const succeeded = first.answer.status === operation.status;
      if (succeeded) expect(first.rowsChanged).toBe(rowsOfOneWrite);
      else expectAdviceToRetry(first.answer);
      expect(first.answer.body.meta?.replayed).toBeUndefined();

      if (faults.at(-1)?.early) await land(first.stragglers);
      const wasApplied = first.rowsChanged > 0;
      const retry = await attempt(write);
      await land(first.stragglers);

      expect(retry.answer.status, retry.answer.text).toBe(operation.status);
      expect(retry.answer.body.meta.replayed ?? false).toBe(wasApplied);
      if (succeeded) expect(retry.answer.data.id).toBe(first.answer.data.id);
      if (first.answer.body.outcome === "not_applied") expect(first.rowsChanged).toBe(0);
      expect(first.rowsChanged + retry.rowsChanged).toBe(rowsOfOneWrite);
      return first;
    }, depth);
    expect(rowsOfOneWrite).toBeGreaterThan(0);
  });

  it("changes nothing more, whichever calls of a repeat fail", async () => {
    stopTimers();
    const caller = await newAdmin({ via });
    const write = await newWrite(operation, caller);
    await attempt(write);
    const { answer: replay } = await attempt(write);

    await explore(async (faults) => {
      const repeat = await attempt(write, faults);
      await land(repeat.stragglers);

      if (repeat.answer.status === operation.status)
        expect(repeat.answer.data).toEqual(replay.data);
      else expectAdviceToRetry(repeat.answer);
      expect(repeat.rowsChanged).toBe(0);
      return repeat;
    }, 1);
  });
});
