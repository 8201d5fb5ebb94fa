import { and, eq, exists, gt, lte, or, type Query, type SQLWrapper, sql } from "drizzle-orm";
import { grantGuard } from "../access/grant.ts";
import { compile, type Placeholders, placeholder } from "../sql/batch.ts";
import type { Guard, Guards } from "../sql/guard.ts";
import { db, type JsonQuery, oneRow, selectJson } from "../sql/select.ts";
import { idempotencyKeys as rows, tripwire } from "./tables.ts";

/** A write, as its operation describes it. */
export interface WritePlan<Data = unknown, Code extends string = string> {
  /** In order of precedence. If any has offenders, nothing is written. */
  guards?: Guards<Code>;
  writes: (SQLWrapper | undefined)[];
  /** The answer's `data`, read after the writes. */
  result: JsonQuery<Data>;
}

/** One request's claim on an idempotency key. */
export type Claim = Omit<typeof rows.$inferSelect, "data"> & {
  now: string;
  isSameRequest(storedFingerprint: string): boolean;
};

export type StoredAnswer = Pick<
  typeof rows.$inferSelect,
  "requestId" | "apiKeyId" | "fingerprint" | "status" | "data"
>;

export interface WriteStatements {
  /** Returns the stored `data` from its last statement. */
  commit: Query[];
  /** Returns the stored answer, the access guard's offenders, then each guard's. */
  inspect: Query[];
  access: Guard;
  guards: Guard[];
}

// The prefix keeps a claim's values apart from the operation's own.
export const claimValues = (claim: Claim): Record<string, unknown> =>
  Object.fromEntries(Object.entries(claim).map(([name, value]) => [`claim.${name}`, value]));

/** A placeholder for each of those values. */
const claim = new Proxy({} as Placeholders<Claim>, {
  get: (_, name: string) => placeholder(`claim.${name}`),
});

export function writeStatements(plan: WritePlan): WriteStatements {
  const { accountId, route, key, apiKeyId, fingerprint, requestId, status, expiresAt, now } = claim;
  const access = grantGuard();
  const guards = (plan.guards ?? []).filter((guard) => guard !== undefined);

  const isClaimed = and(eq(rows.accountId, accountId), eq(rows.route, route), eq(rows.key, key));
  const storedAnswer = selectJson({
    requestId: rows.requestId,
    apiKeyId: rows.apiKeyId,
    fingerprint: rows.fingerprint,
    status: rows.status,
    data: rows.data,
  })
    .from(rows)
    .where(and(isClaimed, gt(rows.expiresAt, now)));
  const obstacles = [storedAnswer, ...[access, ...guards].map(({ offenders }) => offenders)];

  const row = { accountId, route, key, apiKeyId, fingerprint, requestId, status, expiresAt };
  const commit = [
    db.insert(tripwire).select(sql`select 1 from ${oneRow} where ${or(...obstacles.map(exists))}`),
    ...plan.writes.filter((write) => write !== undefined),
    db.delete(rows).where(and(isClaimed, lte(rows.expiresAt, now))),
    db
      .insert(rows)
      .values({ ...row, data: sql`${plan.result}` })
      .returning({ json: sql`${rows.data}`.as("json") }),
  ];
  return { commit: commit.map(compile), inspect: obstacles.map(compile), access, guards };
}
