import { eq } from "drizzle-orm";
import {
  apiKeys,
  applyClear,
  clearField,
  db,
  defineWrite,
  fields,
  notSetAndCleared,
  type Outline,
} from "#core";
import { announceKey } from "./announce.ts";
import { expiryInThePast, keyIsRevoked, keyNotFound, tooManyKeys } from "./problems.ts";
import { roomForKey, selectKey } from "./queries.ts";
import { ApiKey, keyFieldsOf, keyId } from "./schemas.ts";

export function updateApiKey({ scopes }: Outline) {
  const keyFields = keyFieldsOf(Object.keys(scopes));
  return defineWrite({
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

    async handler({ input, now, read }) {
      const { id, name, scopes, rate_limit, spending_limit, expires_at } = applyClear(input);
      if (expires_at && expires_at <= now) throw expiryInThePast;
      const [key] = await read(db.select().from(apiKeys).where(eq(apiKeys.id, id)));
      if (!key) throw keyNotFound;
      if (key.revokedAt) throw keyIsRevoked;

      const changes = {
        // Keeps the statement valid when nothing else changes.
        name: name ?? key.name,
        scopes,
        rateLimit: rate_limit,
        spendingLimit: spending_limit,
        expiresAt: expires_at,
      };
      return {
        // A change of expiry can bring an expired key back to life.
        guards: expires_at === undefined ? [] : [roomForKey(key.accountId, id, now)],
        writes: [db.update(apiKeys).set(changes).where(eq(apiKeys.id, id))],
        result: selectKey(id),
      };
    },
    afterCommit: announceKey,
  });
}
