import { and, eq } from "drizzle-orm";
import { apiKeys, defineRead, fields, selectJson } from "#core";
import { inReach, OWNER_SCOPE } from "./owner.ts";
import { keyNotFound } from "./problems.ts";
import { keyMembers } from "./queries.ts";
import { ApiKey, keyId } from "./schemas.ts";

export const getApiKey = defineRead({
  id: "getApiKey",
  route: "GET /keys/{id}",
  scope: OWNER_SCOPE,
  summary: "Get an API key",
  description: "Call this for one key's limits and spending, never its secret.",
  input: fields({ id: keyId }),
  output: ApiKey,
  problems: [keyNotFound],

  async handler(context) {
    const isThis = and(eq(apiKeys.id, context.input.id), inReach(apiKeys.accountId, context));
    const [key] = await context.read(
      selectJson(keyMembers(context.now)).from(apiKeys).where(isThis),
    );
    if (!key) throw keyNotFound;
    return { data: key.json };
  },
});
