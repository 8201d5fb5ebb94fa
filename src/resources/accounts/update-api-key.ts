import { eq } from "drizzle-orm";
import { omitBy } from "es-toolkit/object";
import { isUndefined } from "es-toolkit/predicate";
import {
  apiKeys,
  applyClear,
  clearField,
  db,
  defineWrite,
  fields,
  maintenance,
  notSetAndCleared,
  type Outline,
  readGrant,
} from "#core";
import { announceKey } from "./announce.ts";
import { mustFitParent } from "./issue-key.ts";
import { onlyNarrows } from "./narrower.ts";
import { OWNER_SCOPE, readKeyToChange } from "./owner.ts";
import { expiryInThePast, keyIsRevoked, keyNotFound, notYourKey, tooManyKeys } from "./problems.ts";
import { roomForKey, selectKey } from "./queries.ts";
import { ApiKey, keyFieldsOf, keyId } from "./schemas.ts";

export function updateApiKey(outline: Outline) {
  const keyFields = keyFieldsOf(outline);
  return defineWrite({
    id: "updateApiKey",
    route: "PATCH /keys/{id}",
    scope: OWNER_SCOPE,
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
    example: { spending_limit: { amount: 20_000, period: "day" } },
    output: ApiKey,
    problems: [keyNotFound, notYourKey, keyIsRevoked, tooManyKeys],

    async handler(context) {
      const { input, now, settings, read } = context;
      const { id, name, scopes, rate_limit, spending_limit, expires_at } = applyClear(input);
      if (expires_at && expires_at <= now) throw expiryInThePast;
      const key = await readKeyToChange(id, context);
      if (key.revokedAt) throw keyIsRevoked;
      const parent = key.parentKeyId && (await readGrant(read, key.parentKeyId));
      if (parent) mustFitParent(parent, input, context);

      const changes = {
        // Keeps the statement valid when nothing else changes.
        name: name ?? key.name,
        scopes,
        rateLimit: rate_limit,
        spendingLimit: spending_limit,
        expiresAt: expires_at,
      };
      const changed = { ...key, ...omitBy(changes, isUndefined) };
      if (settings.MAINTENANCE && !onlyNarrows(key, changed, context)) throw maintenance;
      return {
        // A change of expiry can bring an expired key back to life.
        guards: expires_at === undefined ? [] : [roomForKey(key.accountId, id, now)],
        writes: [db.update(apiKeys).set(changes).where(eq(apiKeys.id, id))],
        result: selectKey(id, now),
      };
    },
    afterCommit: announceKey,
  });
}
