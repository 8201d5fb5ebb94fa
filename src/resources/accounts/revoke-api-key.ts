import { and, isNull } from "drizzle-orm";
import { apiKeys, db, defineWrite, fields } from "#core";
import { announceKey } from "./announce.ts";
import { OWNER_SCOPE, readKeyToChange } from "./owner.ts";
import { keyNotFound, notYourKey } from "./problems.ts";
import { isKeyOrChild, selectKey } from "./queries.ts";
import { ApiKey, keyId } from "./schemas.ts";

export const revokeApiKey = defineWrite({
  id: "revokeApiKey",
  route: "POST /keys/{id}/revoke",
  scope: OWNER_SCOPE,
  worksInMaintenance: true,
  consequence: "irreversible",
  summary: "Revoke an API key",
  description:
    "Call this when a key has leaked or is no longer needed. It and its children stop at once and for good. " +
    "Revoking a revoked key succeeds and changes nothing.",
  input: fields({ id: keyId }),
  output: ApiKey,
  problems: [keyNotFound, notYourKey],

  async handler(context) {
    const { id } = await readKeyToChange(context.input.id, context);
    return {
      writes: [
        db
          .update(apiKeys)
          .set({ revokedAt: context.now })
          .where(and(isKeyOrChild(id), isNull(apiKeys.revokedAt))),
      ],
      result: selectKey(id, context.now),
    };
  },
  afterCommit: announceKey,
});
