import type { RequestContext } from "../context.ts";
import { describeError } from "../log.ts";
import { resourceBusy } from "../problems/catalogue.ts";
import type { Problem } from "../problems/problem.ts";
import { runBatch, type Values } from "../sql/batch.ts";
import { problemOf } from "../sql/guard.ts";
import type { Rerun } from "../sql/rerun.ts";
import { StorageError } from "../storage.ts";
import { keyReused } from "./problems.ts";
import { type Claim, claimValues, type StoredAnswer, type WriteStatements } from "./statements.ts";
import { TRIPPED } from "./tables.ts";

const MAX_TRIES = 3;

export interface Committed {
  status: number;
  data: string;
  replayed: boolean;
}

/**
 * Applies a write exactly once. The guards, the writes and the key's row are one D1 batch, so
 * there is no moment at which a fault could leave one without the others.
 *
 *   batch commits ──────────────────────────────────────► answer
 *   batch fails ──► inspect ─┬─ our row ────────────────► answer (only the reply was lost)
 *                            ├─ the grant has changed ──► run again, if it still allows that
 *                            ├─ another request's row ──► replay it, or refuse the reused key
 *                            ├─ a guard has offenders ──► its problem
 *                            └─ nothing in the way ─────► try again, a few times
 *
 * A batch that failed without a definite error may still commit. From then on, only a row can
 * settle the outcome.
 */
export async function commit(
  statements: WriteStatements,
  planValues: Values,
  claim: Claim,
  context: RequestContext,
): Promise<Committed> {
  const values = { ...planValues, ...claimValues(claim) };
  // The failure of a batch that may still commit. While there is one, no refusal is certain.
  let unsettled: StorageError | undefined;

  for (let tries = 1; ; tries++) {
    let failure: StorageError;
    context.outcome = "unknown";
    try {
      const answers = await runBatch(context, statements.commit, values);
      return { status: claim.status, data: String(answers.at(-1)?.[0]), replayed: false };
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      failure = error;
    }
    if (failure.mayStillCommit) {
      unsettled = failure;
      context.log.cause = describeError(failure);
    }
    if (!unsettled) context.outcome = "not_applied";

    const { stored, staleGrant, brokenRule } = await inspect(statements, values, context);
    if (stored?.requestId === claim.requestId) return { ...stored, replayed: false };
    if (stored) {
      // That row stops any batch of ours that is still on its way.
      context.outcome = "not_applied";
      if (staleGrant) throw staleGrant;
      return replay(stored, claim);
    }

    const refusal = staleGrant ?? brokenRule;
    if (refusal) throw unsettled ?? refusal;
    if (!isWorthRetrying(failure)) throw unsettled ?? failure;
    if (tries === MAX_TRIES) throw unsettled ?? resourceBusy;
  }
}

/** A guard that tripped and now passes has lost a race. An overloaded D1 needs less work, not more. */
const isWorthRetrying = ({ kind, message }: StorageError): boolean =>
  kind === "unavailable" || message.includes(TRIPPED);

/** Runs the very queries that abort the commit, to learn which of them did. */
async function inspect(
  { inspect: queries, access, guards }: WriteStatements,
  values: Values,
  context: RequestContext,
): Promise<{ stored?: StoredAnswer; staleGrant?: Problem | Rerun; brokenRule?: Problem | Rerun }> {
  const [[stored] = [], grants = [], ...offenders] = await runBatch(context, queries, values);
  return {
    stored: stored && JSON.parse(stored),
    staleGrant: problemOf([access], [grants]),
    brokenRule: stored ? undefined : problemOf(guards, offenders),
  };
}

function replay({ apiKeyId, fingerprint, status, data }: StoredAnswer, claim: Claim): Committed {
  if (apiKeyId !== claim.apiKeyId) throw keyReused("another API key", JSON.parse(data).id);
  if (!claim.isSameRequest(fingerprint)) throw keyReused("other fields", JSON.parse(data).id);
  return { status, data, replayed: true };
}
