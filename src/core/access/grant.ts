import { eq, fillPlaceholders, type SQL, sql } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import { once } from "../once.ts";
import type { Problem } from "../problems/problem.ts";
import { defaultRatePolicy, type RatePolicy, type Settings } from "../settings.ts";
import { compile } from "../sql/batch.ts";
import type { CompiledGuard } from "../sql/guard.ts";
import { type Placeholders, placeholder } from "../sql/prepared.ts";
import { defineQuery } from "../sql/query.ts";
import { Rerun } from "../sql/rerun.ts";
import { type JsonQuery, oneRow, selectJson } from "../sql/select.ts";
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

/** Whether the key has any of the scopes. If none is asked for, every key does. */
export const holdsScope = ({ scopes }: Grant, anyOf: string[]): boolean =>
  anyOf.length === 0 || scopes.some((scope) => scope === "admin" || anyOf.includes(scope));

export const ratePolicyOf = (grant: Grant, settings: Settings): RatePolicy =>
  grant.rateLimit ?? defaultRatePolicy(settings);

/** Why the key may not be used now, or not for any of those scopes, if there is a reason. */
export function refusalOf(grant: Grant, now: string, anyOf: string[] = []): Problem | undefined {
  if (grant.revokedAt) return apiKeyRevoked;
  if (grant.expiresAt && grant.expiresAt <= now) return apiKeyExpired;
  if (grant.accountClosedAt) return accountClosed;
  return holdsScope(grant, anyOf) ? undefined : insufficientScope(String(anyOf[0]));
}

export const isLiveKey = (now: SQL<string> | string): SQL =>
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

const findChangedGrant = once(() => {
  const snapshot = snapshotOf(eq(apiKeys.id, placeholder("keyId")));
  const isChanged = sql`${snapshot} is not ${placeholder("snapshot")}`;
  return compile(selectJson({ snapshot }).from(oneRow).where(isChanged));
});

/**
 * A request goes by a copy of its grant, so every batch checks that the copy is still true.
 * A limiter that runs the last release, as it may for minutes after a deploy, sends no snapshot.
 */
export function grantGuard({ keyId, snapshot = "" }: Grant): CompiledGuard {
  const { sql, params } = findChangedGrant();
  return {
    query: { sql, params: fillPlaceholders(params, { keyId, snapshot }) },
    explain: ([row = ""]) => new GrantChanged(grantFrom(JSON.parse(row).snapshot)),
  };
}
