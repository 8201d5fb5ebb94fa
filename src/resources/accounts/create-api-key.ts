import { and, eq, isNotNull, sql } from "drizzle-orm";
import * as z from "zod";
import { hashSecret, newSecret } from "../../core/access/secret.ts";
import { accounts, apiKeys } from "../../core/access/tables.ts";
import { newId } from "../../core/ids.ts";
import { fields } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { mustNotExist } from "../../core/sql/guard.ts";
import { db, selectJson } from "../../core/sql/select.ts";
import { SCOPES } from "../scopes.ts";
import { accountNotFound, thatAccountIsClosed, tooManyKeys } from "./problems.ts";
import { accountExists, expiresInFuture, keyMembers, roomForKey } from "./queries.ts";
import { ApiKey, accountId, keyFields, MAX_LIVE_KEYS } from "./schemas.ts";

const NewApiKey = z.object({
  ...ApiKey.shape,
  secret: z.string().nullable().describe("The bearer token. Shown once: null on a replay."),
});

export const createApiKey = defineWrite({
  id: "createApiKey",
  route: "POST /accounts/{id}/keys",
  status: 201,
  scope: "admin",
  summary: "Issue an API key",
  description:
    `Call this to give an agent its own key, up to ${MAX_LIVE_KEYS} live keys an account. ` +
    "The secret is shown once and never stored, so a replay has secret: null. " +
    "If you lost it, revoke that key and create another.",
  input: fields({ id: accountId, ...keyFields }),
  example: {
    name: "Purchasing agent",
    scopes: SCOPES.filter((scope) => scope.endsWith(":read")),
    spending_limit: { amount: 50_000, period: "day" },
  },
  output: NewApiKey,
  problems: [accountNotFound, thatAccountIsClosed, tooManyKeys],
  nothingDone: "created no API key",

  values: ({ id, ...key }, { now }) => {
    const secret = newSecret();
    return { ...key, accountId: id, id: newId("key"), secret, secretHash: hashSecret(secret), now };
  },
  plan: (v) => ({
    guards: [
      v.expires_at && expiresInFuture(v.expires_at, v.now),
      accountExists(v.accountId),
      mustNotExist(
        accounts,
        and(eq(accounts.id, v.accountId), isNotNull(accounts.closedAt)),
        thatAccountIsClosed,
      ),
      roomForKey(v.accountId, v.id, v.now),
    ],
    writes: [
      db.insert(apiKeys).values({
        id: v.id,
        accountId: v.accountId,
        secretHash: v.secretHash,
        name: v.name,
        scopes: v.scopes,
        rateLimit: v.rate_limit,
        spendingLimit: v.spending_limit,
        expiresAt: v.expires_at,
        createdAt: v.now,
      }),
    ],
    result: selectJson({ ...keyMembers, secret: sql<null>`null` })
      .from(apiKeys)
      .where(eq(apiKeys.id, v.id)),
  }),
  reveal: ({ secret }) => ({ secret }),
});
