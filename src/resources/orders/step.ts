// What confirmOrder, shipOrder and cancelOrder share.
import { and, eq, notInArray, type SQL, type SQLWrapper } from "drizzle-orm";
import type { WritePlan } from "../../core/idempotency/statements.ts";
import { newId } from "../../core/ids.ts";
import type { Circumstances } from "../../core/operations/operation.ts";
import type { Placeholders } from "../../core/sql/batch.ts";
import { guard } from "../../core/sql/guard.ts";
import { db, selectJson } from "../../core/sql/select.ts";
import { recordEvent } from "../events/queries.ts";
import { STEPS, type Step } from "./lifecycle.ts";
import { invalidStep } from "./problems.ts";
import { confinedTo, isVisibleOrder, orderIsVisible, selectOrder } from "./queries.ts";
import type { Order } from "./schemas.ts";
import { orders } from "./tables.ts";

type StepValues = { id: string; account: string | undefined; eventId: string; now: string };

export function stepValues({ id }: { id: string }, { caller, now }: Circumstances): StepValues {
  return { id, account: confinedTo(caller), eventId: newId("evt"), now };
}

export function stepPlan(
  step: Step,
  v: Placeholders<StepValues>,
  { trackingNumber, also = [] }: { trackingNumber?: SQL; also?: SQLWrapper[] } = {},
): WritePlan<Order, "NOT_FOUND" | "INVALID_TRANSITION"> {
  const { from, to } = STEPS[step];
  return {
    guards: [
      orderIsVisible(v.id, v.account),
      guard(
        selectJson({ status: orders.status })
          .from(orders)
          .where(and(isVisibleOrder(v.id, v.account), notInArray(orders.status, from))),
        ({ status }) => invalidStep(step, status),
      ),
    ],
    writes: [
      db
        .update(orders)
        .set({ status: to, trackingNumber, updatedAt: v.now })
        .where(eq(orders.id, v.id)),
      ...also,
      recordEvent(`order.${to}`, v),
    ],
    result: selectOrder(v.id),
  };
}
