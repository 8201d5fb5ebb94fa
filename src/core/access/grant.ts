import { eq, type SQL, sql } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import type { Problem } from "../problems/problem.ts";
import type { Settings } from "../settings.ts";
import { type Placeholders, placeholder, type Values } from "../sql/batch.ts";
import type { Guard } from "../sql/guard.ts";
import { defineQuery } from "../sql/query.ts";
import { Rerun } from "../sql/rerun.ts";
import { type JsonQuery, oneRow, selectJson } from "../sql/select.ts";
import type { RatePolicy } from "./bucket.ts";
import { accountClosed, apiKeyExpired, apiKeyRevoked, insufficientScope } from "./problems.ts";
import { accounts, apiKeys } from "./tables.ts";

/** Who an API key is, and what it may do. */
export interface Grant {
  keyId: string;
  accountId: string;
  scopes: string[];
  rateLimit: RatePolicy | null;
  expiresAt: string | null;
  revokedAt: string | null;
  accountClosedAt: string | null;
  /** All of the above, as the database gave it. */
  snapshot: string;
}

export const holdsScope = ({ scopes }: Grant, scope: string | null): boolean =>
  scope === null || scopes.includes(scope) || scopes.includes("admin");

export const ratePolicyOf = (grant: Grant, settings: Settings): RatePolicy =>
  grant.rateLimit ?? {
    limit: settings.RATE_LIMIT,
    window_seconds: settings.RATE_LIMIT_WINDOW_SECONDS,
  };

/** Why the key may not be used now, or not for that scope, if there is a reason. */
export function refusalOf(grant: Grant, now: string, scope?: string | null): Problem | undefined {
  if (grant.revokedAt) return apiKeyRevoked;
  if (grant.expiresAt && grant.expiresAt <= now) return apiKeyExpired;
  if (grant.accountClosedAt) return accountClosed;
  return scope && !holdsScope(grant, scope) ? insufficientScope(scope) : undefined;
}

export const isLiveKey = (now: SQL<string>): SQL =>
  sql`(${apiKeys.revokedAt} is null and coalesce(${apiKeys.expiresAt} > ${now}, true))`;

const selectGrant = (where: SQL | undefined): JsonQuery<Omit<Grant, "snapshot">> =>
  selectJson({
    keyId: apiKeys.id,
    accountId: apiKeys.accountId,
    scopes: apiKeys.scopes,
    rateLimit: apiKeys.rateLimit,
    expiresAt: apiKeys.expiresAt,
    revokedAt: apiKeys.revokedAt,
    accountClosedAt: accounts.closedAt,
  })
    .from(apiKeys)
    .innerJoin(accounts, eq(accounts.id, apiKeys.accountId))
    .where(where);

/** The || makes it text, which is otherwise taken for JSON. */
const snapshotOf = (where: SQL): SQL<string | null> => sql`${selectGrant(where)} || ''`;

const grantFrom = (snapshot?: string | null): Grant | undefined =>
  snapshot ? { ...JSON.parse(snapshot), snapshot } : undefined;

const findSnapshot = defineQuery((v: Placeholders<{ secretHash: string }>) => ({
  rows: selectJson({ snapshot: snapshotOf(eq(apiKeys.secretHash, v.secretHash)) }).from(oneRow),
}));

export async function findGrant(runtime: Runtime, secretHash: string): Promise<Grant | undefined> {
  const [row] = await findSnapshot(runtime, { secretHash });
  return grantFrom(row?.snapshot);
}

/** `grant` is the key as it is now, or undefined if it no longer exists. */
export class GrantChanged extends Rerun {
  readonly grant: Grant | undefined;

  constructor(grant: Grant | undefined) {
    super(async () => {});
    this.grant = grant;
  }
}

/** A request goes by a copy of its grant, so every batch checks that the copy is still true. */
export function grantGuard(): Guard<never> {
  const snapshot = snapshotOf(eq(apiKeys.id, placeholder("grant.keyId")));
  return {
    offenders: selectJson({ snapshot })
      .from(oneRow)
      .where(sql`${snapshot} is not ${placeholder("grant.snapshot")}`),
    explain: ([row = ""]) => new GrantChanged(grantFrom(JSON.parse(row).snapshot)),
  };
}

/** A limiter that still runs the last release, as it may for minutes, sends no snapshot. */
export const grantValues = ({ keyId, snapshot = "" }: Grant): Values => ({
  "grant.keyId": keyId,
  "grant.snapshot": snapshot,
});
