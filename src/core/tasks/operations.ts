// What an administrator does about tasks that gave up.
import { eq, isNotNull, isNull } from "drizzle-orm";
import * as z from "zod";
import { choice, fields, id } from "../input/fields.ts";
import { defineList, pageFields } from "../operations/list.ts";
import { defineRead } from "../operations/read.ts";
import { defineWrite } from "../operations/write.ts";
import { timestamp } from "../output.ts";
import { INVALID_TRANSITION, notFound } from "../problems/catalogue.ts";
import type { Read } from "../sql/reader.ts";
import { db } from "../sql/select.ts";
import { removeTask, waking } from "./queue.ts";
import { tasks } from "./tables.ts";

type Row = typeof tasks.$inferSelect;

const Task = z
  .object({
    id: z.string().describe("The task's id, which starts with task_. It is its idempotency key."),
    type: z.string().describe("What kind of work it is."),
    status: z.enum(["pending", "failed", "discarded"]).describe("failed means that it gave up."),
    input: z.unknown().describe("What it was enqueued with."),
    lane: z.string().nullable().describe("Later tasks in this lane wait for it. Null for none."),
    failed_tries: z.int().describe("How many tries have failed."),
    last_error: z.string().nullable().describe("Why the last try failed, or null."),
    run_at: timestamp("When it is due, or null if it gave up or waits in its lane").nullable(),
    created_at: timestamp("When it was enqueued"),
  })
  .meta({ id: "Task" });

const toTask = (row: Row): z.output<typeof Task> => ({
  id: row.id,
  type: row.type,
  status: row.gaveUpAt ? "failed" : "pending",
  input: row.input,
  lane: row.lane,
  failed_tries: row.failedTries,
  last_error: row.lastError,
  run_at: row.runAt,
  created_at: row.createdAt,
});

export const listTasks = defineList({
  id: "listTasks",
  route: "GET /tasks",
  scope: "admin",
  summary: "List tasks",
  description: "Call this for the background work that gave up and needs a person. Newest first.",
  input: fields({
    status: choice("Which tasks (default failed)", ["failed", "pending"]).default("failed"),
    ...pageFields,
  }),
  output: Task,

  handler: ({ input }) => ({
    table: tasks,
    entry: toTask,
    filters: [(input.status === "failed" ? isNotNull : isNull)(tasks.gaveUpAt)],
  }),
});

const taskNotFound = notFound("task", "listTasks");
const taskIsPending = INVALID_TRANSITION({
  detail: "The task is pending. Only one that has given up can be retried or discarded.",
  advice: "Leave it: it runs by itself.",
});

const onFailedTask = {
  scope: "admin",
  input: fields({ id: id("task", "The task's id, from listTasks") }),
  output: Task,
  problems: [taskNotFound, taskIsPending],
};

async function readTask(taskId: string, read: Read): Promise<Row> {
  const [task] = await read(db.select().from(tasks).where(eq(tasks.id, taskId)));
  if (!task) throw taskNotFound;
  return task;
}

async function readFailedTask(taskId: string, read: Read): Promise<Row> {
  const task = await readTask(taskId, read);
  if (!task.gaveUpAt) throw taskIsPending;
  return task;
}

export const getTask = defineRead({
  ...onFailedTask,
  id: "getTask",
  route: "GET /tasks/{id}",
  summary: "Get a task",
  description: "Call this to see how a task stands. One that has finished is not found.",
  problems: [taskNotFound],

  handler: async ({ input, read }) => ({ data: toTask(await readTask(input.id, read)) }),
});

export const retryTask = defineWrite({
  ...onFailedTask,
  id: "retryTask",
  route: "POST /tasks/{id}/retry",
  summary: "Retry a task",
  description:
    "Call this once the cause of a failed task is fixed. It runs under its old key, which the " +
    "other service may have forgotten: check there first that it did not happen.",

  async handler({ input, now, read }) {
    const task = await readFailedTask(input.id, read);
    const afresh = { runAt: now, failedTries: 0, failingSince: null, gaveUpAt: null };
    return {
      writes: [waking(db.update(tasks).set(afresh).where(eq(tasks.id, task.id)))],
      data: toTask({ ...task, ...afresh }),
    };
  },
});

export const discardTask = defineWrite({
  ...onFailedTask,
  id: "discardTask",
  route: "POST /tasks/{id}/discard",
  consequence: "irreversible",
  summary: "Discard a task",
  description: "Call this to drop a failed task for good. The next one in its lane then runs.",

  async handler({ input, read }) {
    const task = await readFailedTask(input.id, read);
    return {
      writes: removeTask(task.id),
      data: { ...toTask(task), status: "discarded" as const },
    };
  },
});
