import { eq, sql } from "drizzle-orm";
import * as z from "zod";
import {
  accounts,
  apiKeys,
  db,
  defineWrite,
  fields,
  newApiKey,
  type Outline,
  selectJson,
} from "#core";
import { accountNotFound, expiryInThePast, thatAccountIsClosed, tooManyKeys } from "./problems.ts";
import { keyMembers, roomForKey } from "./queries.ts";
import { ApiKey, accountId, keyFieldsOf, MAX_LIVE_KEYS } from "./schemas.ts";

const NewApiKey = z.object({
  ...ApiKey.shape,
  secret: z.string().nullable().describe("The bearer token. Shown once: null on a replay."),
});

export const createApiKey = ({ scopes }: Outline) =>
  defineWrite({
    id: "createApiKey",
    route: "POST /accounts/{id}/keys",
    status: 201,
    scope: "admin",
    summary: "Issue an API key",
    description:
      `Call this to give an agent its own key, up to ${MAX_LIVE_KEYS} live keys an account. ` +
      "The secret is shown once and never stored, so a replay has secret: null. " +
      "If you lost it, revoke that key and create another.",
    input: fields({ id: accountId, ...keyFieldsOf(Object.keys(scopes)) }),
    example: {
      name: "Purchasing agent",
      scopes: Object.keys(scopes).filter((scope) => scope.endsWith(":read")),
      spending_limit: { amount: 50_000, period: "day" },
    },
    output: NewApiKey,
    problems: [accountNotFound, thatAccountIsClosed, tooManyKeys],
    nothingDone: "created no API key",

    async handler({ input, now, read }) {
      if (input.expires_at && input.expires_at <= now) throw expiryInThePast;
      const [account] = await read(db.select().from(accounts).where(eq(accounts.id, input.id)));
      if (!account) throw accountNotFound;
      if (account.closedAt) throw thatAccountIsClosed;

      const { row, secret } = newApiKey({
        accountId: account.id,
        name: input.name,
        scopes: input.scopes,
        rateLimit: input.rate_limit,
        spendingLimit: input.spending_limit,
        expiresAt: input.expires_at,
        createdAt: now,
      });
      return {
        // A guard and not a read, so that keys issued at the same time do not make each other rerun.
        guards: [roomForKey(account.id, row.id, now)],
        writes: [db.insert(apiKeys).values(row)],
        result: selectJson({ ...keyMembers, secret: sql<null>`null` })
          .from(apiKeys)
          .where(eq(apiKeys.id, row.id)),
        reveal: { secret },
      };
    },
  });
