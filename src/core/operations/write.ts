import type * as z from "zod";
import { grantValues } from "../access/grant.ts";
import type { RequestContext } from "../context.ts";
import { type Committed, commit } from "../idempotency/commit.ts";
import { type Claim, type WritePlan, writeStatements } from "../idempotency/statements.ts";
import { describeError } from "../log.ts";
import { type Placeholders, prepared, type Values } from "../sql/batch.ts";
import {
  type Call,
  type Circumstances,
  type Declaration,
  type Operation,
  parseRoute,
  type Result,
  type Route,
} from "./operation.ts";

interface Behaviour<Input, V extends Values, Data, Code extends string> {
  /** 201 for a creation. */
  status?: 200 | 201;
  /** The path at which a new record can be read, less its id. */
  location?: string;
  /** Everything that differs from call to call: input, new ids, the time. */
  values(input: Input, circumstances: Circumstances): V;
  /** Runs once, on placeholders for those values, to build the SQL. */
  plan(v: Placeholders<V>): WritePlan<Data, Code | "VALIDATION_FAILED">;
  /** Members that only the first answer has, because they must never be stored. */
  reveal?(values: NoInfer<V>): Partial<Data>;
  /** Runs after a replay too, so it must be safe to repeat. If it fails, the write still stands. */
  afterCommit?(values: NoInfer<V>, context: RequestContext): Promise<void> | void;
}

/** An operation that changes something: exactly once for each idempotency key. */
export function defineWrite<
  const R extends Route,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  V extends Values,
  Code extends string = never,
>(
  declaration: Declaration<R, Input, Output, Code> &
    Behaviour<z.output<Input>, V, z.output<Output>, NoInfer<Code>>,
): Operation<R, Input, Output, "write"> {
  const { status = 200, location, reveal, afterCommit } = declaration;
  const statementsFor = prepared((v: Placeholders<V>) => writeStatements(declaration.plan(v)));

  async function write(call: Call<z.output<Input>>, context: RequestContext): Promise<Result> {
    const values = declaration.values(call.input, call);
    const claim = claimOf(call, status, context);
    const committed = await commit(
      statementsFor(values),
      { ...values, ...grantValues(call.caller) },
      claim,
      context,
    );
    try {
      await afterCommit?.(values, context);
    } catch (error) {
      context.log.cause = describeError(error);
    }
    return resultOf(committed, location, reveal?.(values));
  }

  return {
    ...declaration,
    ...parseRoute(declaration.route),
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

function claimOf(call: Call<unknown>, status: number, { requestId }: RequestContext): Claim {
  const { idempotency, caller, now, settings } = call;
  if (!idempotency) throw new Error("A write ran without an idempotency key");
  const expiry = Date.parse(now) + settings.IDEMPOTENCY_TTL_SECONDS * 1000;
  return {
    ...idempotency,
    accountId: caller.accountId,
    apiKeyId: caller.keyId,
    requestId,
    status,
    now,
    expiresAt: new Date(expiry).toISOString(),
  };
}

function resultOf(committed: Committed, location?: string, secrets?: object): Result {
  const { status, data, replayed } = committed;
  const headers: Result["headers"] = location
    ? { Location: `${location}/${JSON.parse(data).id}` }
    : {};
  if (replayed) {
    headers["Idempotency-Replayed"] = "true";
    return { status, data, headers, meta: { replayed } };
  }
  const revealed = secrets ? JSON.stringify({ ...JSON.parse(data), ...secrets }) : data;
  return { status, data: revealed, headers };
}
