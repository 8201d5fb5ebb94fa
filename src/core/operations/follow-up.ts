// A refused write commits nothing. A problem that must leave a record does so in a follow-up.

import type { SQLWrapper } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import {
  abortIfAny,
  type Claim,
  claimValues,
  findStoredAnswer,
} from "../idempotency/statements.ts";
import { TRIPPED } from "../idempotency/tables.ts";
import { Problem, type ProblemDetails } from "../problems/problem.ts";
import { compile, jsonOf, runBatch } from "../sql/batch.ts";
import { type Read, Reader } from "../sql/reader.ts";
import { Rerun } from "../sql/rerun.ts";
import type { JsonQuery } from "../sql/select.ts";
import { StorageError } from "../storage.ts";
import { describeCall } from "./describe-call.ts";
import { accessOf, type Call, type Declaration } from "./operation.ts";

export interface RefusedWrite extends Runtime {
  /** Its `route` and `fingerprint` are what the request means, under any idempotency key. */
  claim: Claim;
  operationId: string;
  origin: string;
  /** Unlike a handler's, these reads are not checked again. */
  read: Read;
  /** The call in plain words, for a person. It holds the caller's text. */
  describe(): Promise<string>;
  /** One batch, and the first row of `result`. Every retry may send it, so make it safe to repeat. */
  write<Row>(writes: SQLWrapper[], result: JsonQuery<Row>): Promise<Row | undefined>;
}

/** Returns the details to change in the answer. */
type FollowUp = (refused: RefusedWrite) => Promise<Partial<ProblemDetails>>;

/** Kept in the details, which outlast the joining of several guards' problems. */
const FOLLOW_UP = Symbol("follow-up");

/** `followUp` runs if an API key's write ends with this problem, and not for a read or a task. */
export const withFollowUp = <Code extends string>(
  { type, details }: Problem<Code>,
  followUp: FollowUp,
): Problem<Code> => new Problem(type, { ...details, [FOLLOW_UP]: followUp } as ProblemDetails);

/** Turns what a commit threw into what the write fails with. */
export async function followUp(
  thrown: unknown,
  { declaration, call, claim }: { declaration: Declaration; call: Call<unknown>; claim: Claim },
): Promise<unknown> {
  if (!(thrown instanceof Problem) || !call.caller) return thrown;
  const run: FollowUp | undefined = Reflect.get(thrown.details, FOLLOW_UP);
  if (!run) return thrown;

  const { env, settings, origin } = call;
  const access = accessOf(call);
  const { read } = new Reader(call, access);
  const isOutdated = abortIfAny([findStoredAnswer(), ...access.map(({ query }) => query)]);
  const changes = await run({
    env,
    settings,
    origin,
    claim,
    operationId: declaration.id,
    read,
    describe: () => describeCall(declaration, { ...call, read }),
    async write(writes, result) {
      const batch = [isOutdated, ...[...writes, result].map(compile)];
      const results = await runBatch(call, batch, claimValues(claim)).catch(rerunIfTripped);
      return jsonOf(results.at(-1)).map((row) => JSON.parse(row))[0];
    },
  });
  return new Problem(thrown.type, { ...thrown.details, ...changes });
}

/** A retry has succeeded since the refusal, or the key has changed. The next run finds out which. */
function rerunIfTripped(error: unknown): never {
  const isTripped = error instanceof StorageError && error.message.includes(TRIPPED);
  throw isTripped ? new Rerun(async () => {}) : error;
}
