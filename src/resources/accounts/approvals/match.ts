// Which approvals belong to a request, and how its commit uses them.

import { and, eq, gt, gte, inArray, not, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { db } from "#core";
import { approvals } from "../tables.ts";

type Request = Record<"apiKeyId" | "route" | "fingerprint" | "now", SQL | string>;

export const isOpen = inArray(approvals.status, ["pending", "approved"]);

export const isLiveOfKey = ({ apiKeyId, now }: Request): SQL | undefined =>
  and(eq(approvals.apiKeyId, apiKeyId), gt(approvals.expiresAt, now));

/** The idempotency key has no part in this: an agent may come back with a new one. */
export const isFor = (request: Request): SQL | undefined =>
  and(
    isLiveOfKey(request),
    eq(approvals.route, request.route),
    eq(approvals.fingerprint, request.fingerprint),
  );

/** Whether an approval lets `cost` past a budget, which is the parent's if it is `shared`. */
export const passes = (cost: SQL | number, shared: SQL): SQL | undefined =>
  and(
    eq(approvals.status, "approved"),
    gte(approvals.cost, cost),
    or(approvals.byAdmin.getSQL(), not(shared)),
  );

/**
 * Once a request has succeeded or been denied, no approval that was open for it may let it through
 * later. With none open, this writes no row.
 */
export const closeApprovals = (request: Request, ifApproved: "used" | "superseded"): SQLWrapper =>
  db
    .update(approvals)
    .set({ status: sql`iif(${approvals.status} = 'approved', ${ifApproved}, 'superseded')` })
    .where(and(isFor(request), isOpen));
