// The API keys of `npm run dev`: random secrets in a file, and their rows in the local database.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { DrizzleD1Database } from "drizzle-orm/d1";
import { hashSecret, isWellFormed, newSecret } from "../src/core/access/secret.ts";
import { accounts, apiKeys } from "../src/core/access/tables.ts";
import { MAX_LIMIT } from "../src/core/settings.ts";
import { OWNER_SCOPE } from "../src/resources/accounts/owner.ts";
import { AGENT_SCOPES } from "./demo.ts";

const ROLES = {
  admin: {
    account: "admin",
    scopes: ["admin"],
    rateLimit: { limit: MAX_LIMIT, window_seconds: 1 },
  },
  owner: { account: "agent", scopes: [OWNER_SCOPE, ...AGENT_SCOPES] },
  agent: { account: "agent", scopes: AGENT_SCOPES },
};

export type DevKeys = Record<keyof typeof ROLES, string>;

/** Keeps the secrets that the file holds, and makes those that it lacks. */
export function loadDevKeys(path: string): DevKeys {
  const saved = readSaved(path);
  const keep = (secret = "") => (isWellFormed(secret) ? secret : newSecret());
  const keys = { admin: keep(saved?.admin), owner: keep(saved?.owner), agent: keep(saved?.agent) };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(keys, null, 2)}\n`, { mode: 0o600 });
  return keys;
}

function readSaved(path: string): Partial<DevKeys> | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

/** The ids are fixed, so a new secret keeps its account's data, and a revoked key works again. */
export async function storeDevKeys(db: DrizzleD1Database, keys: DevKeys): Promise<void> {
  const createdAt = new Date().toISOString();
  for (const role of ["admin", "owner", "agent"] as const) {
    const { account, ...terms } = ROLES[role];
    const [id, accountId, name] = [`key_dev_${role}`, `acct_dev_${account}`, `Development ${role}`];
    const live = { ...terms, secretHash: hashSecret(keys[role]), revokedAt: null };
    await db.batch([
      db
        .insert(accounts)
        .values({ id: accountId, name: `Development ${account}`, createdAt })
        .onConflictDoUpdate({ target: accounts.id, set: { closedAt: null } }),
      db
        .insert(apiKeys)
        .values({ id, accountId, name, createdAt, ...live })
        .onConflictDoUpdate({ target: apiKeys.id, set: { ...live, expiresAt: null } }),
    ]);
  }
}
