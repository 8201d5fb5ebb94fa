import { and, eq, isNull } from "drizzle-orm";
import { apiKeys, db, defineWrite, fields } from "#core";
import { announceKey } from "./announce.ts";
import { keyNotFound } from "./problems.ts";
import { keyExists, selectKey } from "./queries.ts";
import { ApiKey, keyId } from "./schemas.ts";

export const revokeApiKey = defineWrite({
  id: "revokeApiKey",
  route: "POST /keys/{id}/revoke",
  scope: "admin",
  worksInMaintenance: true,
  summary: "Revoke an API key",
  description:
    "Call this when a key has leaked or is no longer needed. It stops at once and for good. " +
    "Revoking a revoked key succeeds and changes nothing.",
  input: fields({ id: keyId }),
  output: ApiKey,
  problems: [keyNotFound],

  values: ({ id }, { now }) => ({ id, now }),
  plan: (v) => ({
    guards: [keyExists(v.id)],
    writes: [
      db
        .update(apiKeys)
        .set({ revokedAt: v.now })
        .where(and(eq(apiKeys.id, v.id), isNull(apiKeys.revokedAt))),
    ],
    result: selectKey(v.id),
  }),
  afterCommit: announceKey,
});
