import type * as z from "zod";
import { conform } from "../conform.ts";
import type { RequestContext } from "../context.ts";
import { commit, type Prepared } from "../idempotency/commit.ts";
import { keyReused } from "../idempotency/problems.ts";
import {
  type Changes,
  queriesOf,
  type WritePlan,
  writeStatements,
} from "../idempotency/statements.ts";
import { describeError } from "../log.ts";
import { onlyMembers } from "../only-members.ts";
import type { Values } from "../sql/batch.ts";
import { type Placeholders, prepared } from "../sql/prepared.ts";
import type { Read } from "../sql/reader.ts";
import type { JsonQuery } from "../sql/select.ts";
import { StorageError } from "../storage.ts";
import { followUp } from "./follow-up.ts";
import {
  type Access,
  type Auth,
  accessOf,
  type Call,
  type Consequence,
  type Declaration,
  declare,
  type Handler,
  type Operation,
  type OperationContext,
  type Result,
  type Route,
} from "./operation.ts";

/** The response: `data` that the handler has made, or a `result` to select after the writes. */
type Response<Data> = { data: Data; result?: never } | { result: JsonQuery<Data>; data?: never };

export type WriteOutcome<Data, Code extends string = string> = Changes<Code> &
  Response<Data> & {
    /** Members that only the first response has, because they must never be stored. */
    reveal?: Partial<Data>;
  };

interface WithHandler<Input, A extends Auth, Data, Code extends string> {
  /** Ordinary code. It runs again if what it read has changed, so it must have no other effect. */
  handler: Handler<Input, A, WriteOutcome<Data, Code>>;
  /** Runs after a replay too, so it must be safe to repeat. If it fails, the write still stands. */
  afterCommit?(input: Input, context: RequestContext): Promise<void> | void;
  plan?: never;
}

interface WithPlan<Input, A extends Auth, V extends Values, Data, Code extends string> {
  /** Everything that differs from call to call: input, new ids, the time. */
  values(input: Input, context: OperationContext<A>): V;
  /** Runs once, on placeholders for those values, to build the SQL. */
  plan(v: Placeholders<V>): WritePlan<Data, Code>;
  reveal?(values: NoInfer<V>): Partial<Data>;
  afterCommit?(values: NoInfer<V>, context: RequestContext): Promise<void> | void;
  handler?: never;
}

interface Creation {
  /** 201 for a creation. */
  status?: 200 | 201;
  /** The path at which a new record can be read, less its id. */
  location?: string;
}

type AnyForm =
  WithHandler<never, never, unknown, string> | WithPlan<never, never, Values, unknown, string>;

interface Run extends Prepared {
  reveal?: unknown;
}

export function defineWrite<
  const R extends Route,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  V extends Values,
  Code extends string = never,
  A extends Auth = "key",
>(
  declaration: Declaration<R, Input, Output, Code> &
    Access<A> &
    Creation & { consequence?: Consequence } & (
      | WithHandler<
          z.output<Input>,
          NoInfer<A>,
          z.output<Output>,
          NoInfer<Code> | "VALIDATION_FAILED"
        >
      | WithPlan<
          z.output<Input>,
          NoInfer<A>,
          V,
          z.output<Output>,
          NoInfer<Code> | "VALIDATION_FAILED"
        >
    ),
): Operation<R, Input, Output, "write"> {
  const { status = 200, location, output } = declaration;
  const form = declaration as AnyForm;
  const prepare = preparerOf(form, output);
  if (declaration.route.startsWith("GET ")) {
    throw new Error(`${declaration.id} is a write, so its route cannot be a GET`);
  }

  async function write(call: Call<unknown>, context: RequestContext): Promise<Result> {
    const { idempotency, caller, now, settings } = call;
    if (!idempotency) throw new Error("A write ran without an idempotency key");
    const { isSameRequest, ...key } = idempotency;
    const { requestId } = context;
    const { accountId = "", keyId: apiKeyId = "" } = caller ?? {};
    const expiry = Date.parse(now) + settings.IDEMPOTENCY_TTL_SECONDS * 1000;
    const expiresAt = new Date(expiry).toISOString();
    const claim = { ...key, accountId, apiKeyId, requestId, status, now, expiresAt };

    let run: Run | undefined;
    const stored = await commit(
      {
        claim,
        pool: "callers",
        access: accessOf(call),
        async prepare(read) {
          run = await prepare(call, read);
          return run;
        },
      },
      context,
    ).catch(async (thrown: unknown) => {
      if (isMissingResult(thrown)) {
        throw new Error("The result selected no row, so nothing was written");
      }
      throw await followUp(thrown, { declaration, call, claim });
    });

    const data = JSON.parse(stored.data);
    const replayed = stored.requestId !== requestId;
    // Anyone can send a public write's key, so its refusal names nothing.
    const existingId = caller && data?.id;
    if (stored.apiKeyId !== apiKeyId) throw keyReused("another API key", existingId);
    if (replayed && !isSameRequest(stored.fingerprint)) throw keyReused("other fields", existingId);
    // On a replay, the handler or `values` may have thrown, and left no run.
    const subject = form.handler ? call.input : run?.values;
    try {
      if (subject) await form.afterCommit?.(subject as never, context);
    } catch (error) {
      context.log.cause = describeError(error);
    }

    const revealed = !replayed && run?.reveal ? { ...data, ...run.reveal } : data;
    return {
      status: stored.status,
      data: JSON.stringify(conform(output, revealed)),
      revealed: revealed === data ? undefined : Object.keys(Object(run?.reveal)),
      meta: replayed ? { replayed } : undefined,
      headers: {
        ...(location && { Location: `${location}/${data.id}` }),
        ...(replayed && { "Idempotency-Replayed": "true" }),
      },
    };
  }

  return {
    ...declare(declaration),
    kind: "write",
    status,
    run(call, context) {
      const result = write(call, context);
      // A caller who disconnects must not cut the work short.
      context.waitUntil(result.catch(() => {}));
      return result;
    },
  };
}

const isMissingResult = (thrown: unknown): boolean =>
  thrown instanceof StorageError && thrown.message.includes("idempotency_keys.data");

const OF_A_PLAN = ["guards", "writes", "result"];

function preparerOf(
  form: AnyForm,
  output: z.ZodType,
): (call: Call<unknown>, read: Read) => Run | Promise<Run> {
  if (form.handler) {
    return async (call, read) => {
      const outcome = await form.handler({ ...call, read } as never);
      if (!outcome?.result && outcome?.data === undefined) {
        throw new Error("A handler must return data or result");
      }
      return {
        statements: writeStatements(onlyMembers(outcome, [...OF_A_PLAN, "data", "reveal"])),
        data: JSON.stringify(conform(output, outcome.data)),
        reveal: outcome.reveal,
      };
    };
  }

  const statementsFor = prepared(
    (v: Placeholders<Values>) => writeStatements(onlyMembers(form.plan(v), OF_A_PLAN)),
    queriesOf,
  );
  return (call) => {
    const values = form.values(call.input as never, call as never);
    return {
      statements: statementsFor(values),
      values,
      reveal: form.reveal?.(values),
    };
  };
}
