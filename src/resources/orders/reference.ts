// An order's reference is one identifier in any Unicode form. ASCII needs no folding, so only other
// references are in the index of folded ones.

import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { db, defineBackfill, foldIdentifier, isBeyondAscii } from "#core";
import { orders } from "./tables.ts";

export function hasReference(folded: SQL, accountId: SQL | undefined): SQL {
  const matching = (condition: SQL | undefined) =>
    db
      .select({ seq: orders.seq })
      .from(orders)
      .where(and(condition, accountId && eq(orders.accountId, accountId)));
  const asFolded = and(eq(orders.foldedReference, folded), isBeyondAscii("reference"));
  return inArray(orders.seq, matching(eq(orders.reference, folded)).unionAll(matching(asFolded)));
}

export const foldOldReferences = defineBackfill({
  table: orders,
  isPending: and(isNull(orders.foldedReference), isBeyondAscii("reference")),
  from: { reference: orders.reference },
  to: { foldedReference: ({ reference }) => foldIdentifier(reference) },
});
