// What follows a write's refusal over budget: an approval to ask for, or word of an earlier one.

import {
  and,
  count,
  desc,
  eq,
  getTableColumns,
  gte,
  lt,
  notExists,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import { db, newId, type ProblemDetails, type RefusedWrite, selectJson } from "#core";
import { currencyOf } from "../settings.ts";
import { approvals } from "../tables.ts";
import { isFor, isLiveOfKey, passes } from "./match.ts";
import { LIFETIME_HOURS, MAX_PENDING } from "./schemas.ts";

interface Excess {
  cost: number;
  /** Whether the parent's budget is one that it is over. */
  shared: boolean;
}

const members = { id: approvals.id, status: approvals.status };

export async function askForApproval(
  excess: Excess,
  refused: RefusedWrite,
): Promise<Pick<ProblemDetails, "advice" | "members">> {
  const { cost, shared } = excess;
  const isPending = and(eq(approvals.status, "pending"), gte(approvals.cost, cost));
  const isDenied = eq(approvals.status, "denied");
  // One that passes was approved in the moment since the refusal.
  const stands = and(isFor(refused.claim), or(isDenied, isPending, passes(cost, sql`${shared}`)));

  const [earlier] = await refused.read(
    db.select(members).from(approvals).where(stands).orderBy(desc(isDenied)).limit(1),
  );
  const approval =
    earlier ??
    (await refused.write(
      [await insertUnless(stands, cost, refused)],
      selectJson(members).from(approvals).where(stands).orderBy(desc(isDenied)).limit(1),
    ));

  if (!approval) {
    return {
      advice: `This key has ${MAX_PENDING} requests that await approval. A person must decide those first, or raise the 'spending_limit'.`,
    };
  }
  if (approval.status === "denied") {
    return {
      advice: "A person has denied this request, so do not ask again. Tell your user.",
      members: { approval_id: approval.id },
    };
  }
  return {
    advice:
      "Give 'approval_url' to a person. Only once they have approved, send this same request again.",
    members: {
      approval_id: approval.id,
      approval_url: `${refused.origin}/console/approvals/${approval.id}`,
    },
  };
}

/** The conditions are part of the insert, so that racing retries make one, and keep to the bound. */
async function insertUnless(
  stands: SQL | undefined,
  cost: number,
  { claim, operationId, env, describe }: RefusedWrite,
): Promise<SQL> {
  const { accountId, apiKeyId, route, fingerprint, now } = claim;
  const row: Record<string, unknown> = {
    id: newId("apr"),
    accountId,
    apiKeyId,
    operation: operationId,
    route,
    fingerprint,
    description: await describe(),
    cost,
    currency: currencyOf(env),
    status: "pending",
    byAdmin: false,
    createdAt: now,
    expiresAt: new Date(Date.parse(now) + LIFETIME_HOURS * 3_600_000).toISOString(),
  } satisfies typeof approvals.$inferInsert;
  const values = Object.keys(getTableColumns(approvals)).map((name) => sql`${row[name] ?? null}`);

  const pending = db
    .select({ count: count() })
    .from(approvals)
    .where(and(isLiveOfKey(claim), eq(approvals.status, "pending")));
  const isWanted = and(
    notExists(selectJson({}).from(approvals).where(stands)),
    lt(sql`${pending}`, MAX_PENDING),
  );
  return db
    .insert(approvals)
    .select(sql`select ${sql.join(values, sql`, `)} where ${isWanted}`)
    .getSQL();
}
