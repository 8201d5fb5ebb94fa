import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { accounts, apiKeys, db, defineWrite, fields, type Outline, selectJson } from "#core";
import { issueChildKey, issueKey } from "./issue-key.ts";
import { inReach, OWNER_SCOPE } from "./owner.ts";
import { accountNotFound, thatAccountIsClosed, tooManyKeys } from "./problems.ts";
import { keyMembers } from "./queries.ts";
import { ApiKey, accountId, exampleScopes, keyFieldsOf, MAX_LIVE_KEYS } from "./schemas.ts";

const NewApiKey = z
  .object({
    ...ApiKey.shape,
    secret: z.string().nullable().describe("The bearer token. Shown once: null on a replay."),
  })
  .meta({ id: "NewApiKey" });

export const createApiKey = (outline: Outline) =>
  defineWrite({
    id: "createApiKey",
    route: "POST /accounts/{id}/keys",
    status: 201,
    scope: OWNER_SCOPE,
    summary: "Issue an API key",
    description:
      `Call this to give an agent its own key, up to ${MAX_LIVE_KEYS} live keys an account. ` +
      "An owner's keys are its children, never wider than it. " +
      "A replay has secret: null. If you lost it, revoke that key and create another.",
    input: fields({ id: accountId, ...keyFieldsOf(outline) }),
    example: {
      name: "Purchasing agent",
      scopes: exampleScopes(outline),
      spending_limit: { amount: 50_000, period: "day" },
    },
    output: NewApiKey,
    problems: [accountNotFound, thatAccountIsClosed, tooManyKeys],
    nothingDone: "created no API key",

    async handler(context) {
      const { input, caller, now, read, hasScope } = context;
      const [account] = await read(
        db
          .select()
          .from(accounts)
          .where(and(eq(accounts.id, input.id), inReach(accounts.id, context))),
      );
      if (!account) throw accountNotFound;
      if (account.closedAt) throw thatAccountIsClosed;

      const { id, secret, guards, writes } = hasScope("admin")
        ? issueKey({ accountId: account.id }, input, now)
        : issueChildKey(caller, input, context);
      return {
        guards,
        writes,
        result: selectJson({ ...keyMembers(now), secret: sql<null>`null` })
          .from(apiKeys)
          .where(eq(apiKeys.id, id)),
        reveal: { secret },
      };
    },
  });
