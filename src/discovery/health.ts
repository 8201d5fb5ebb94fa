import { sql } from "drizzle-orm";
import journal from "../../migrations/meta/_journal.json";
import { success } from "../core/answer.ts";
import type { Runtime } from "../core/context.ts";
import type { Env } from "../core/env.ts";
import { notMigrated } from "../core/problems/catalogue.ts";
import { defineQuery } from "../core/sql/query.ts";
import { selectJson } from "../core/sql/select.ts";
import { refuse, respond } from "../transports/http/context.ts";
import type { HttpRoute } from "../transports/http/server.ts";

const CHECK_EVERY_MS = 10_000;

/** Wrangler keeps this table. */
const appliedMigrations = defineQuery(() => ({
  rows: selectJson({ name: sql<string>`name` }).from(sql`d1_migrations`),
}));

interface Check {
  at: number;
  failure?: unknown;
}

/** Anyone may call /health, so it must not hand out D1 queries. */
const lastChecks = new WeakMap<Env, Check>();

async function currentCheck(runtime: Runtime): Promise<Check> {
  const last = lastChecks.get(runtime.env);
  if (last && Math.abs(Date.now() - last.at) < CHECK_EVERY_MS) return last;

  // Requests cannot share a promise, so those that arrive meanwhile get the last result.
  if (last) last.at = Date.now();
  const failure = await appliedMigrations(runtime, {}).then(
    (applied) => {
      const names = applied.map(({ name }) => name);
      return journal.entries.every(({ tag }) => names.includes(`${tag}.sql`))
        ? undefined
        : notMigrated;
    },
    (error: unknown) => error,
  );
  const check = { at: Date.now(), failure };
  lastChecks.set(runtime.env, check);
  return check;
}

export const healthRoute: HttpRoute = {
  method: "GET",
  path: "/health",
  async handle(c) {
    const context = c.get("context");
    const { failure } = await currentCheck(context);
    return failure ? refuse(c, failure) : respond(success({ data: '{"status":"ok"}' }, context));
  },
};
