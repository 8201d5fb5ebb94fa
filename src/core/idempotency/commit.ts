import type { Query } from "drizzle-orm";
import type { Signal, WorkContext } from "../context.ts";
import { describeError } from "../log.ts";
import { resourceBusy } from "../problems/catalogue.ts";
import { fillIn, jsonOf, runBatch, sendBatch, type Values } from "../sql/batch.ts";
import { type CompiledGuard, problemOf } from "../sql/guard.ts";
import { type Read, Reader } from "../sql/reader.ts";
import { StorageError } from "../storage.ts";
import { isTripped, type Pool, sendGrouped } from "./group.ts";
import {
  abortIfAny,
  type Claim,
  claimValues,
  findStoredAnswer,
  type StoredAnswer,
  type WriteStatements,
} from "./statements.ts";

const MAX_TRIES = 3;

/** What a plan or a handler has decided to write. */
export interface Prepared {
  statements: WriteStatements;
  values?: Values;
  /** The answer as JSON, unless the statements select it. */
  data?: string;
}

export interface Transaction {
  claim: Claim;
  pool: Pool;
  /** These outrank even a stored answer. */
  access: CompiledGuard[];
  prepare(read: Read): Prepared | Promise<Prepared>;
}

/**
 * Applies a write exactly once, and returns the answer that is stored under its key. The guards,
 * the writes and the key's row are one D1 batch, so no fault can leave one without the others.
 *
 *   batch commits ──────────────────────────────────────► our answer
 *   batch fails ──► inspect ─┬─ our row ────────────────► our answer (only the reply was lost)
 *                            ├─ the grant has changed ──► run again, if it still allows that
 *                            ├─ another request's row ──► its answer
 *                            ├─ a read has gone stale ──► run again
 *                            ├─ a guard is violated ────► its problem
 *                            └─ nothing in the way ─────► try again, a few times
 *
 * A batch that failed without a definite error may still commit. From then on, only a row can
 * settle the outcome.
 */
export async function commit(
  transaction: Transaction,
  context: WorkContext,
): Promise<StoredAnswer> {
  const { claim, access } = transaction;
  const reader = new Reader(context, access);
  let batch: Batch;
  try {
    batch = batchOf(transaction, await reader.run(transaction.prepare), reader.guards);
  } catch (thrown) {
    // An earlier try may have succeeded, and a refusal may rest on rows that never stood together.
    const { stored, refusal } = await inspect(
      transaction,
      reader.guards,
      claimValues(claim),
      context,
    );
    if (stored && !refusal) return stored;
    throw refusal ?? thrown;
  }

  const answer = await send(transaction, batch, context);
  // After a replay too: the first request may have ended before it could.
  context.notify(batch.signals);
  return answer;
}

interface Batch {
  queries: Query[];
  /** Its reads and its own guards, and the values that they take. */
  guards: CompiledGuard[];
  values: Values;
  signals: Signal[];
}

function batchOf(
  { claim, access }: Transaction,
  { statements, values: ownValues, data }: Prepared,
  reads: CompiledGuard[],
): Batch {
  const { guards, writes, store, signals } = statements;
  const values = { ...ownValues, ...claimValues(claim, data) };
  const queries = [
    abortIfAny([findStoredAnswer(), ...[...access, ...guards].map(({ query }) => query)]),
    ...reads.map(({ query }) => abortIfAny([query])),
    ...writes,
    store,
  ];
  return { queries: fillIn(queries, values), guards: [...reads, ...guards], values, signals };
}

async function send(
  transaction: Transaction,
  { queries, guards, values }: Batch,
  context: WorkContext,
): Promise<StoredAnswer> {
  const { claim, pool } = transaction;
  // The failure of a batch that may still commit. While there is one, no refusal is certain.
  let unsettled: StorageError | undefined;

  for (let tries = 1; ; tries++) {
    let failure: unknown;
    context.outcome = "unknown";
    try {
      const results = await (tries === 1
        ? sendGrouped(context, queries, pool)
        : sendBatch(context, queries));
      return { ...claim, data: String(jsonOf(results.at(-1))[0]) };
    } catch (error) {
      failure = error;
    }
    if (failure instanceof StorageError && failure.mayStillCommit) {
      unsettled = failure;
      context.log.cause = describeError(failure);
    }
    if (!unsettled) context.outcome = "not_applied";

    const { stored, refusal } = await inspect(transaction, guards, values, context);
    if (stored?.requestId === claim.requestId) return stored;
    if (stored) {
      // That row stops any batch of ours that is still on its way.
      context.outcome = "not_applied";
      if (refusal) throw refusal;
      return stored;
    }
    if (refusal) throw unsettled ?? refusal;
    if (!isWorthRetrying(failure)) throw unsettled ?? failure;
    if (tries === MAX_TRIES) throw unsettled ?? resourceBusy;
  }
}

/** A guard that tripped and now passes has lost a race. An overloaded D1 needs less work, not more. */
const isWorthRetrying = (failure: unknown): boolean =>
  isTripped(failure) || (failure instanceof StorageError && failure.kind === "unavailable");

/** Runs the very queries that abort the commit, to learn which of them did. */
async function inspect(
  { access }: Transaction,
  guards: CompiledGuard[],
  values: Values,
  context: WorkContext,
): Promise<{ stored?: StoredAnswer; refusal: unknown }> {
  const queries = [findStoredAnswer(), ...[...access, ...guards].map(({ query }) => query)];
  const [found, ...violations] = await runBatch(context, queries, values);
  const [stored] = jsonOf(found);
  return {
    stored: stored ? JSON.parse(stored) : undefined,
    refusal: problemOf(stored ? access : [...access, ...guards], violations),
  };
}
