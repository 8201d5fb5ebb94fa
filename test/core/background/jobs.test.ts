import { createExecutionContext, createScheduledController } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, beforeEach, expect, it } from "vitest";
import * as z from "zod";
import { db, defineTask } from "#core";
import { connectionLost, interceptStorage } from "../../support/faults.ts";
import { times } from "../../support/http.ts";
import { soon, startRunner } from "../../support/runner.ts";
import { clearMarks, dropMarks, mark, marked, marks, workerOf } from "./workshop.ts";

const runJobs = (jobs, settings) =>
  workerOf({ jobs }).scheduled(
    createScheduledController(),
    { ...env, ...settings },
    createExecutionContext(),
  );

const markOnce = ({ commit }) =>
  commit(async ({ read }) => {
    const earlier = await read(db.select().from(marks));
    if (earlier.length === 0) return { writes: [mark("once")] };
  });

beforeEach(clearMarks);
afterAll(dropMarks);

it("commits only on what it read, when crons overlap", async () => {
  await times(5, () => runJobs({ markOnce }));
  expect(await marked()).toEqual(["once"]);
});

it("commits once when the reply is lost", async () => {
  interceptStorage(async (call, proceed) => {
    const result = await proceed();
    if (call.statements?.some(({ statement }) => /into "marks"/.test(statement)))
      throw connectionLost();
    return result;
  });
  await runJobs({ always: ({ commit }) => commit(() => ({ writes: [mark("a")] })) });
  expect(await marked()).toEqual(["a"]);
});

it("does not run under MAINTENANCE", async () => {
  await runJobs({ markOnce }, { MAINTENANCE: "true" });
  expect(await marked()).toEqual([]);
});

it("runs after another job has failed, which the cron then names", async () => {
  const broken = () => Promise.reject(new Error("No"));
  await expect(runJobs({ broken, markOnce })).rejects.toThrow("Jobs failed: broken");
  expect(await marked()).toEqual(["once"]);
});

it("can enqueue a task", async () => {
  const task = defineTask({
    id: "followUp",
    input: z.object({}),
    run() {},
    onResult: () => ({ writes: [mark("followed up")] }),
  });
  await startRunner({ tasks: [task] });
  await runJobs({ ask: ({ commit }) => commit(() => ({ writes: [task.enqueue({})] })) });
  await soon(marked).toEqual(["followed up"]);
});
