import { and, eq, isNotNull } from "drizzle-orm";
import { apiKeys } from "../../core/access/tables.ts";
import { applyClear, clearField, notSetAndCleared } from "../../core/input/clear.ts";
import { fields } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { mustNotExist } from "../../core/sql/guard.ts";
import { db, lookUp } from "../../core/sql/select.ts";
import { announceKey } from "./announce.ts";
import { keyIsRevoked, keyNotFound, tooManyKeys } from "./problems.ts";
import { expiresInFuture, keyExists, roomForKey, selectKey } from "./queries.ts";
import { ApiKey, keyFields, keyId } from "./schemas.ts";

export const updateApiKey = defineWrite({
  id: "updateApiKey",
  route: "PATCH /keys/{id}",
  scope: "admin",
  worksInMaintenance: true,
  summary: "Change an API key",
  description:
    "Call this to change a key's scopes, limits or expiry, with effect at once. " +
    "A field left out, null or empty stays as it is. A new spending limit does not reset what has been spent.",
  input: fields({
    id: keyId,
    ...keyFields,
    name: keyFields.name.optional(),
    scopes: keyFields.scopes.optional(),
    clear: clearField(["expires_at", "rate_limit", "spending_limit"]),
  }).check(notSetAndCleared()),
  example: { spending_limit: { amount: 100_000, period: "day" } },
  output: ApiKey,
  problems: [keyNotFound, keyIsRevoked, tooManyKeys],

  values: (input, { now }) => ({ ...applyClear(input), now }),
  plan: (v) => {
    const isThis = eq(apiKeys.id, v.id);
    const changes = {
      // Keeps the statement valid when nothing else changes.
      name: v.name ?? apiKeys.name,
      scopes: v.scopes,
      rateLimit: v.rate_limit,
      spendingLimit: v.spending_limit,
      expiresAt: v.expires_at,
    };
    return {
      guards: [
        v.expires_at && expiresInFuture(v.expires_at, v.now),
        keyExists(v.id),
        mustNotExist(apiKeys, and(isThis, isNotNull(apiKeys.revokedAt)), keyIsRevoked),
        // A new expiry can bring an expired key back to life.
        v.expires_at && roomForKey(lookUp(apiKeys.accountId, isThis), v.id, v.now),
      ],
      writes: [db.update(apiKeys).set(changes).where(isThis)],
      result: selectKey(v.id),
    };
  },
  afterCommit: announceKey,
});
