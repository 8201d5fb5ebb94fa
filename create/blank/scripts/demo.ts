// What `npm run dev` puts in the local database, and the request that it prints.
import type { DrizzleD1Database } from "drizzle-orm/d1";
import type { Env } from "#core";
import { api } from "../src/app.ts";

export const AGENT_SCOPES = api.agentScopes;

/** Runs at every start, so it must leave alone the rows that are already there. */
export async function seedDemo(_db: DrizzleD1Database, _env: Env): Promise<void> {}

/** The first thing that an agent can create, or else a read. */
export function firstRequest(url: string, agentKey: string): string {
  const authorization = `-H "Authorization: Bearer ${agentKey}"`;
  const creation = api.operations.find(
    ({ status, pathFields, scopes }) =>
      status === 201 && pathFields.length === 0 && AGENT_SCOPES.includes(String(scopes[0])),
  );
  if (!creation) return `curl ${url}/me ${authorization}`;

  return `${creation.summary}. Send it again, and you get the same answer back:

curl ${url}${creation.path} \\
  ${authorization} \\
  -H "Idempotency-Key: my-first-write" \\
  -H "Content-Type: application/json" \\
  -d '${JSON.stringify(creation.example ?? {}).replaceAll("'", "'\\''")}'`;
}
