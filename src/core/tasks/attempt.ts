// One try of one task, and the commit that records how it went.
import { and, eq } from "drizzle-orm";
import { conform } from "../conform.ts";
import type { WorkContext } from "../context.ts";
import { type BackgroundHandler, commitInBackground } from "../idempotency/background.ts";
import type { Changes, Write } from "../idempotency/statements.ts";
import { describeError, summarizeError, writeLog } from "../log.ts";
import { NOT_FOUND } from "../problems/catalogue.ts";
import { Problem } from "../problems/problem.ts";
import { mustExist } from "../sql/guard.ts";
import { db } from "../sql/select.ts";
import { removeTask } from "./queue.ts";
import { tasks } from "./tables.ts";
import { type Task, TaskError } from "./task.ts";
import type { TaskRow } from "./wake.ts";

const DEFAULT_GIVE_UP_SECONDS = 23 * 3600;
const LONGEST_BACKOFF_SECONDS = 3600;
const LONGEST_RETRY_AFTER_SECONDS = 86_400;

export const timeoutMsOf = ({ timeoutSeconds = 30 }: Task): number => timeoutSeconds * 1000;

const overtaken = NOT_FOUND({ detail: "Another try, a person or a restore has settled the task." });

/** Throws only if it could not record the outcome. The task is then due again as it was. */
export async function attemptTask(task: Task, row: TaskRow, context: WorkContext): Promise<void> {
  const started = Date.now();
  const route = `task ${task.id}`;

  /** The task's row is what makes it commit once, however many tries overlap. */
  const settle = (handler: BackgroundHandler, own: Write[], isThis = eq(tasks.id, row.id)) =>
    commitInBackground(
      { route },
      async (handlerContext): Promise<Changes> => {
        const { guards = [], writes = [] } = (await handler(handlerContext)) ?? {};
        return {
          guards: [mustExist(tasks, isThis, overtaken), ...guards],
          writes: [...own, ...writes],
        };
      },
      context,
    ).catch((thrown: unknown) => {
      // Other guards may have added their errors to it.
      if (!(thrown instanceof Problem) || thrown.details.detail !== overtaken.details.detail)
        throw thrown;
    });

  let input: unknown;
  try {
    input = task.input.parse(conform(task.input, row.input));
    const result = await runInTime(task, input, row, context);
    await settle((given) => task.onResult?.({ ...given, input, result }), removeTask(row.id));
  } catch (error) {
    context.log.cause = describeError(error);
    const failure = failureOf(task, row, error);
    const isThisTry = and(eq(tasks.id, row.id), eq(tasks.failedTries, row.failedTries));
    const record = [db.update(tasks).set(failure).where(isThisTry)];
    const gaveUp = failure.gaveUpAt !== null;
    await settle((given) => task.onError?.({ ...given, input, error, gaveUp }), record, isThisTry)
      // An onError that fails must not keep the task from backing off.
      .catch(() => settle(() => undefined, record, isThisTry));
  } finally {
    writeLog({ ...context.log, task: task.id, task_id: row.id, duration_ms: Date.now() - started });
  }
}

async function runInTime(
  task: Task,
  input: unknown,
  { id, failedTries }: TaskRow,
  { env, settings }: WorkContext,
): Promise<unknown> {
  // Not AbortSignal.timeout(): its timer would keep the object awake, and billed, to the end.
  const deadline = new AbortController();
  const { promise: timedOut, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    const error = new TaskError("The try ran out of time");
    reject(error);
    deadline.abort(error);
  }, timeoutMsOf(task));
  try {
    const { signal } = deadline;
    const context = { input, idempotencyKey: id, attempt: failedTries + 1, signal, env, settings };
    return await Promise.race([task.run(context), timedOut]);
  } finally {
    clearTimeout(timer);
  }
}

function failureOf(task: Task, row: TaskRow, error: unknown): Partial<typeof tasks.$inferSelect> {
  const { giveUpAfterSeconds = DEFAULT_GIVE_UP_SECONDS } = task;
  const { giveUp = false, retryAfterSeconds = 0 } = error instanceof TaskError ? error : {};
  const now = Date.now();
  const failingSince = row.failingSince ?? new Date(now).toISOString();
  const deadline = Date.parse(failingSince) + giveUpAfterSeconds * 1000;

  // The random part keeps tasks that failed together from coming back together.
  const backoff = Math.min(2 ** row.failedTries, LONGEST_BACKOFF_SECONDS) * (1 - Math.random() / 2);
  const wait = Math.max(backoff, Math.min(retryAfterSeconds || 0, LONGEST_RETRY_AFTER_SECONDS));
  const givesUp = giveUp || now >= deadline;
  return {
    failedTries: row.failedTries + 1,
    failingSince,
    lastError: summarizeError(error),
    runAt: givesUp ? null : new Date(Math.min(now + wait * 1000, deadline)).toISOString(),
    gaveUpAt: givesUp ? new Date(now).toISOString() : null,
  };
}
