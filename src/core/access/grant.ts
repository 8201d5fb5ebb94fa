import { eq, fillPlaceholders, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Runtime } from "../context.ts";
import { once } from "../once.ts";
import type { Problem } from "../problems/problem.ts";
import { defaultRatePolicy, type RatePolicy, type Settings } from "../settings.ts";
import { compile } from "../sql/batch.ts";
import type { CompiledGuard } from "../sql/guard.ts";
import { type Placeholders, placeholder } from "../sql/prepared.ts";
import { defineQuery } from "../sql/query.ts";
import type { Read } from "../sql/reader.ts";
import { Rerun } from "../sql/rerun.ts";
import { db, type JsonQuery, nested, oneRow, selectJson } from "../sql/select.ts";
import { accountClosed, apiKeyExpired, apiKeyRevoked, insufficientScope } from "./problems.ts";
import { accounts, apiKeys } from "./tables.ts";

/** What a key was given. */
interface Terms {
  keyId: string;
  scopes: string[];
  rateLimit: RatePolicy | null;
  expiresAt: string | null;
  revokedAt: string | null;
}

/** Who an API key is, and what it may do. A child's scopes and lifetime are cut to its parent's. */
export interface Grant extends Terms {
  secretHash: string;
  accountId: string;
  accountClosedAt: string | null;
  parent: Terms | null;
  /** What all of this was made from, as the database gave it. */
  snapshot: string;
}

/** Whether the key has any of the scopes. If none is asked for, every key does. */
export const holdsScope = ({ scopes }: Pick<Grant, "scopes">, anyOf: string[]): boolean =>
  anyOf.length === 0 || scopes.some((scope) => scope === "admin" || anyOf.includes(scope));

/** A child gets neither a larger burst nor a faster refill than its parent. */
export function ratePolicyOf({ rateLimit, parent }: Grant, settings: Settings): RatePolicy {
  const own = rateLimit ?? defaultRatePolicy(settings);
  if (!parent) return own;
  const policies = [own, parent.rateLimit ?? defaultRatePolicy(settings)];
  const limit = Math.min(...policies.map((policy) => policy.limit));
  const windows = policies.map((policy) => (limit * policy.window_seconds) / policy.limit);
  return { limit, window_seconds: Math.ceil(Math.max(...windows)) };
}

/** Why the key may not be used now, or not for any of those scopes, if there is a reason. */
export function refusalOf(grant: Grant, now: string, anyOf: string[] = []): Problem | undefined {
  if (grant.revokedAt) return apiKeyRevoked;
  if (grant.expiresAt && grant.expiresAt <= now) return apiKeyExpired;
  if (grant.accountClosedAt) return accountClosed;
  return holdsScope(grant, anyOf) ? undefined : insufficientScope(String(anyOf[0]));
}

export const isLiveKey = (now: SQL<string> | string): SQL =>
  sql`(${apiKeys.revokedAt} is null and coalesce(${apiKeys.expiresAt} > ${now}, true))`;

const parents = alias(apiKeys, "parents");

const termsOf = (key: typeof apiKeys | typeof parents) => ({
  keyId: key.id,
  scopes: key.scopes,
  rateLimit: key.rateLimit,
  expiresAt: key.expiresAt,
  revokedAt: key.revokedAt,
});

const selectGrant = (where: SQL | undefined): JsonQuery<Omit<Grant, "snapshot">> =>
  selectJson({
    ...termsOf(apiKeys),
    secretHash: apiKeys.secretHash,
    accountId: apiKeys.accountId,
    accountClosedAt: accounts.closedAt,
    parent: nested(
      selectJson(termsOf(parents)).from(parents).where(eq(parents.id, apiKeys.parentKeyId)),
    ),
  })
    .from(apiKeys)
    .innerJoin(accounts, eq(accounts.id, apiKeys.accountId))
    .where(where);

/** The || makes it text, which is otherwise taken for JSON. */
const snapshotOf = (where: SQL): SQL<string | null> => sql`${selectGrant(where)} || ''`;

function grantFrom(snapshot?: string | null): Grant | undefined {
  if (!snapshot) return undefined;
  const key: Grant = { ...JSON.parse(snapshot), snapshot };
  const { parent } = key;
  if (!parent) return key;
  return {
    ...key,
    scopes: key.scopes.filter((scope) => holdsScope(parent, [scope])),
    expiresAt: [key.expiresAt, parent.expiresAt].filter(Boolean).sort()[0] ?? null,
    revokedAt: key.revokedAt ?? parent.revokedAt,
  };
}

/** The grant of a key other than the caller's, for a handler. */
export async function readGrant(read: Read, keyId: string): Promise<Grant | undefined> {
  const snapshot = snapshotOf(eq(apiKeys.id, keyId));
  const [row] = await read(db.select({ snapshot }).from(oneRow));
  return grantFrom(row?.snapshot);
}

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

/** By the secret, so that one which has been replaced in its row stops too. */
const findChangedGrant = once(() => {
  const snapshot = snapshotOf(eq(apiKeys.secretHash, placeholder("secretHash")));
  const isChanged = sql`${snapshot} is not ${placeholder("snapshot")}`;
  return compile(selectJson({ snapshot }).from(oneRow).where(isChanged));
});

/**
 * A request goes by a copy of its grant, so every batch checks that the copy is still true.
 * A limiter that runs the last release, as it may for minutes after a deploy, sends no snapshot.
 */
export function grantGuard({ secretHash, snapshot = "" }: Grant): CompiledGuard {
  const { sql, params } = findChangedGrant();
  return {
    query: { sql, params: fillPlaceholders(params, { secretHash, snapshot }) },
    explain: ([row = ""]) => new GrantChanged(grantFrom(JSON.parse(row).snapshot)),
  };
}
