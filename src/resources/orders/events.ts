import { defineEvent } from "#core";
import { Order } from "./schemas.ts";

export const audience = { scope: "orders:read", allAccountsScope: "orders:fulfill" };

export const orderEvents = {
  created: defineEvent("order.created", Order, audience),
  confirmed: defineEvent("order.confirmed", Order, audience),
  shipped: defineEvent("order.shipped", Order, audience),
  cancelled: defineEvent("order.cancelled", Order, audience),
};
