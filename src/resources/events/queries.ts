import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { db, lookUp } from "../../core/sql/select.ts";
import { selectOrder } from "../orders/queries.ts";
import { orders } from "../orders/tables.ts";
import type { Event } from "./schemas.ts";
import { events } from "./tables.ts";

export const eventMembers = {
  id: events.id,
  type: events.type,
  created_at: events.createdAt,
  order: events.order,
};

/** Goes after the writes that change the order, so that it holds the order as they leave it. */
export const recordEvent = (
  type: Event["type"],
  { id: orderId, eventId, now }: { id: SQL; eventId: SQL; now: SQL },
): SQLWrapper =>
  db.insert(events).values({
    id: eventId,
    accountId: lookUp(orders.accountId, eq(orders.id, orderId)),
    type,
    order: sql`${selectOrder(orderId)}`,
    createdAt: now,
  });
