import type { ConsoleHints, Tone } from "#core";
import { type Status, type Step, stepsFrom } from "./lifecycle.ts";
import type { Order } from "./schemas.ts";

const TONES: Partial<Record<Status, Tone>> = {
  pending: "warn",
  confirmed: "info",
  shipped: "good",
};

const hidden = { hidden: true };

const allows = (step: Step) => (order: Order) => stepsFrom(order.status).includes(step);

export const hints: ConsoleHints = {
  listOrders: {
    title: (order: Order) => order.reference,
    status: ({ status }: Order) => [status, TONES[status]],
    note: ({ status, payment }: Order) =>
      status === "pending" && payment
        ? "This order confirms itself once it is paid. If you confirm it sooner, you take it on account, and it can no longer be paid online."
        : undefined,
    columns: ["account_id", "items", "payment.status", "total", "created_at"],
    fields: {
      product_id: hidden,
      quantity: hidden,
      items: {
        text: (items: Order["items"]) =>
          items.map(({ quantity, name }) => `${quantity} × ${name}`).join(", "),
      },
      "items.product_id": hidden,
      "items.sku": { label: "SKU" },
      "payment.url": { label: "Page to pay on" },
      created_at: { label: "Placed" },
    },
    waiting: [
      { title: "Orders to confirm", filter: { status: "pending" }, scope: "orders:fulfill" },
      { title: "Orders to ship", filter: { status: "confirmed" }, scope: "orders:fulfill" },
    ],
  },
  createOrder: {
    note: () => "This takes the stock and spends from your budget, at today's prices.",
    // One line of `items` says the same.
    fields: { product_id: hidden, quantity: hidden, max_total: { label: "Highest total" } },
  },
  quoteOrder: { label: "Check the price" },
  confirmOrder: { label: "Confirm", when: allows("confirmOrder") },
  shipOrder: { label: "Ship", when: allows("shipOrder") },
  cancelOrder: { label: "Cancel order", when: allows("cancelOrder") },
};
