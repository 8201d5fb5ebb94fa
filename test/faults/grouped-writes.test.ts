// The faults of fault-points.test.ts, for each write when it shares its batch with another.
import { describe, expect, it, vi } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { commitsIn, interceptStorage } from "../support/faults.ts";
import { deployment, send } from "../support/http.ts";
import { useLessonTables } from "../support/lessons.ts";
import { land } from "./failures.ts";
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

const sendWrite = ({ route, ...options }) => send(route, options);
const wait = scheduler.wait.bind(scheduler);
let now = Date.now();

async function until(isMet) {
  while (!isMet()) await wait(1);
}

/** However slow the machine, a group gathers until its second member has come to wait too. */
function gatherTwo() {
  let waits = 0;
  return vi.spyOn(scheduler, "wait").mockImplementation(async (ms) => {
    waits++;
    await wait(ms);
    await until(() => waits >= 2);
  });
}

/**
 * Holds one write's commit in flight, so that the next two are sent as a group, which meets the
 * fault. Then it retries those two, and counts the rows that all of this has changed.
 */
async function attemptInGroup([first, ...members], fault) {
  const stragglers = [];
  const made = { groups: 0, rowsChanged: 0 };
  let heldBatch;
  let isOver = false;
  const { stop } = interceptStorage(async (call, proceed) => {
    const counted = countingRows(call, proceed, made);
    if (!heldBatch && commitsIn(call) > 0) {
      heldBatch = until(() => isOver).then(counted);
      return heldBatch;
    }
    const isGroup = commitsIn(call) > 1;
    if (isGroup) made.groups++;
    const isStruck = fault && !isOver && (isGroup || (fault.lasts && made.groups > 0));
    return isStruck ? fault.meet(counted, stragglers) : counted();
  });

  const held = sendWrite(first);
  await until(() => heldBatch);
  const gathering = gatherTwo();
  const answers = await Promise.all(members.map(sendWrite));
  gathering.mockRestore();
  isOver = true;
  await Promise.all([held, heldBatch]);

  if (fault?.early) await land(stragglers);
  const retries = [];
  for (const write of members) retries.push(await sendWrite(write));
  await land(stragglers);
  stop();
  return { answers, retries, ...made };
}

/** Not the operation under test, whose calls might all want one record. */
const other = WRITES.find(({ id }) => id === "createLesson");

describe.each(WRITES)("$id", (served) => {
  it("happens exactly once in a group, however the group's batch fails", async () => {
    stopTimers("Date");
    let rowsOfThreeWrites;
    for (const fault of [undefined, ...FAULTS]) {
      // Long after the last replay, which keeps a small group from forming.
      now += 60_000;
      vi.setSystemTime(now);
      const writes = [];
      for (const { operation, main } of [other, other, served]) {
        writes.push(await newWrite(operation, await newAdmin({ via: deployment(SETTINGS, main) })));
      }
      const { answers, retries, groups, rowsChanged } = await attemptInGroup(writes, fault);

      const story = `When the batch ${fault?.name ?? "commits"}`;
      rowsOfThreeWrites ??= rowsChanged;
      expect({ groups, rowsChanged }, story).toEqual({ groups: 1, rowsChanged: rowsOfThreeWrites });
      for (const [n, answer] of answers.entries()) {
        const retry = retries[n];
        expect(retry.status, `${story}: ${retry.text}`).toBe([other, served][n].operation.status);
        if (fault?.lasts) {
          expectAdviceToRetry(answer);
          expect(answer.body.outcome, story).toBe("unknown");
        } else {
          expect(answer.body.meta.replayed, story).toBeUndefined();
          expect(retry.data.id, story).toBe(answer.data.id);
        }
        expect(retry.body.meta.replayed ?? false, story).toBe(!fault?.lasts || !!fault.early);
      }
    }
    expect(rowsOfThreeWrites).toBeGreaterThan(0);
  });
});
