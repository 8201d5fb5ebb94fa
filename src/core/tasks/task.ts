import { is, isSQLWrapper, SQL, type SQLWrapper, sql } from "drizzle-orm";
import type * as z from "zod";
import type { Runtime } from "../context.ts";
import type { Env } from "../env.ts";
import type { BackgroundHandler } from "../idempotency/background.ts";
import { claimed, type Write } from "../idempotency/statements.ts";
import { jsonObject, newIdInSql } from "../sql/select.ts";
import { insertTasks } from "./queue.ts";

/** Throw it from `run` to say how the failure is to be treated. Any other error is retried. */
export class TaskError extends Error {
  override readonly name = "TaskError";
  readonly giveUp: boolean;
  readonly retryAfterSeconds: number;

  constructor(
    message: string,
    options: ErrorOptions & { giveUp?: boolean; retryAfterSeconds?: number } = {},
  ) {
    super(message, options);
    this.giveUp = options.giveUp ?? false;
    this.retryAfterSeconds = options.retryAfterSeconds ?? 0;
  }
}

export interface RunContext<Input> extends Runtime {
  input: Input;
  /** The same on every try of this task. Give it to the service that you call. */
  idempotencyKey: string;
  /** 1 on the first try. */
  attempt: number;
  /** Aborts when the try's time is up. */
  signal: AbortSignal;
}

export interface TaskDeclaration<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  /** Stored with each task, so it must not change while any is waiting. */
  id: string;
  input: Schema;
  /** Makes the outside call, at least once. */
  run(context: RunContext<z.output<Schema>>): Result | Promise<Result>;
  /** Its writes commit exactly once, together with the task's completion. */
  onResult?(
    ...context: Parameters<BackgroundHandler<{ input: z.output<Schema>; result: Result }>>
  ): ReturnType<BackgroundHandler>;
  /** Its writes commit with the record of a failed try. */
  onError?(
    ...context: Parameters<
      BackgroundHandler<{ input: z.output<Schema>; error: unknown; gaveUp: boolean }>
    >
  ): ReturnType<BackgroundHandler>;
  /** For one try. The default is 30. */
  timeoutSeconds?: number;
  /** From the first failure. The default is 23 hours, as services forget a key after 24. */
  giveUpAfterSeconds?: number;
  /** While this is false, its tasks wait. */
  isEnabled?(env: Env): boolean;
  /** For a task that follows the events table: statements that enqueue it for the new rows. */
  followEvents?(now: SQL): SQLWrapper[];
}

interface EnqueueOptions {
  /** The earliest time to run it. */
  at?: Date | string | SQL;
  /** Tasks in one lane run one at a time, in the order of their commits. */
  lane?: string | SQL;
  /** For a plan, which cannot decide in code: with this false, there is no task. */
  onlyIf?: SQL;
}

/** In a plan, any member can be a placeholder. */
type InputOf<Schema extends z.ZodType> = {
  [Name in keyof z.input<Schema>]: z.input<Schema>[Name] | SQL<z.input<Schema>[Name]>;
};

export interface Task<Schema extends z.ZodType = z.ZodType, Result = unknown>
  extends TaskDeclaration<Schema, Result> {
  /** A write: the task exists if and only if its commit does. */
  enqueue(input: InputOf<Schema>, options?: EnqueueOptions): Write;
  install(): void;
}

export function defineTask<Schema extends z.ZodType, Result>(
  declaration: TaskDeclaration<Schema, Result>,
): Task<Schema, Result> {
  const { id, input: schema } = declaration;
  let isInstalled = false;

  function toJson(input: unknown): SQL | string {
    const members = Object.entries(Object(input)).filter(([, member]) => member !== undefined);
    if (members.some(([, member]) => isSQLWrapper(member))) {
      const asSql = (member: unknown): SQL =>
        isSQLWrapper(member) ? sql`${member}` : sql`json(${JSON.stringify(member)})`;
      return jsonObject(Object.fromEntries(members.map(([name, member]) => [name, asSql(member)])));
    }
    const json = JSON.stringify(input);
    const [issue] = schema.safeParse(JSON.parse(json)).error?.issues ?? [];
    if (issue) throw new Error(`The input of task ${id} is not valid at ${issue.path.join(".")}`);
    return json;
  }

  return {
    ...declaration,
    install() {
      isInstalled = true;
    },
    enqueue(input, { at = claimed.now, lane, onlyIf = sql`true` } = {}) {
      if (!isInstalled) throw new Error(`${id} is not among the tasks of a resource`);
      // Times are compared as text, so they must all have one form.
      const time = is(at, SQL)
        ? sql`strftime('%Y-%m-%dT%H:%M:%fZ', ${at})`
        : new Date(at).toISOString();
      const source = sql`(select 1 as position, ${newIdInSql("task")} as id,
        ${toJson(input)} as input, ${lane ?? null} as lane, ${time} as at where ${onlyIf})`;
      return insertTasks(id, source, claimed.now);
    },
  };
}
