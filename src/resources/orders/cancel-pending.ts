import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { db, defineTask, type Write } from "#core";
import { stepWrites } from "./step.ts";
import { orders } from "./tables.ts";

const ORDERS_PER_COMMIT = 20;

/** A closed account's orders would hold their stock for good. It may have too many for one commit. */
export const cancelPendingOrders = defineTask({
  id: "cancelPendingOrders",
  input: z.object({ account_id: z.string() }),
  run() {},
  async onResult(context): Promise<{ writes: Write[] }> {
    const { input, read } = context;
    const pending = await read(
      db
        .select()
        .from(orders)
        .where(and(eq(orders.accountId, input.account_id), eq(orders.status, "pending")))
        .limit(ORDERS_PER_COMMIT),
    );
    const steps = pending.map((order) => stepWrites("cancelOrder", order, context));
    const writes = (await Promise.all(steps)).flat();
    if (pending.length === ORDERS_PER_COMMIT) writes.push(cancelPendingOrders.enqueue(input));
    return { writes };
  },
});
