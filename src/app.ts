// What this API is made of. To add an operation, declare it under resources/ and list it here.
import type { Api } from "./core/api.ts";
import { sweepIdempotencyKeys } from "./core/idempotency/sweep.ts";
import type { Jobs } from "./core/jobs.ts";
import { closeAccount } from "./resources/accounts/close-account.ts";
import { createAccount } from "./resources/accounts/create-account.ts";
import { createApiKey } from "./resources/accounts/create-api-key.ts";
import { getMe } from "./resources/accounts/get-me.ts";
import { listAccounts } from "./resources/accounts/list-accounts.ts";
import { listApiKeys } from "./resources/accounts/list-api-keys.ts";
import { revokeApiKey } from "./resources/accounts/revoke-api-key.ts";
import { updateApiKey } from "./resources/accounts/update-api-key.ts";
import { getWebhook } from "./resources/events/get-webhook.ts";
import { listEvents } from "./resources/events/list-events.ts";
import { pruneEvents } from "./resources/events/prune.ts";
import { skipWebhookEvent } from "./resources/events/skip-webhook-event.ts";
import { wakeWebhookSender } from "./resources/events/wake.ts";
import { cancelOrder } from "./resources/orders/cancel-order.ts";
import { confirmOrder } from "./resources/orders/confirm-order.ts";
import { createOrder } from "./resources/orders/create-order.ts";
import { getOrder } from "./resources/orders/get-order.ts";
import { listOrders } from "./resources/orders/list-orders.ts";
import { quoteOrder } from "./resources/orders/quote-order.ts";
import { foldOldReferences } from "./resources/orders/reference.ts";
import { shipOrder } from "./resources/orders/ship-order.ts";
import { adjustStock } from "./resources/products/adjust-stock.ts";
import { createProduct } from "./resources/products/create-product.ts";
import { getProduct } from "./resources/products/get-product.ts";
import { listProducts } from "./resources/products/list-products.ts";
import { foldOldProducts } from "./resources/products/search.ts";
import { updateProduct } from "./resources/products/update-product.ts";

export const operations = [
  createOrder,
  quoteOrder,
  listOrders,
  getOrder,
  cancelOrder,
  confirmOrder,
  shipOrder,

  listProducts,
  getProduct,
  createProduct,
  updateProduct,
  adjustStock,

  listEvents,
  getWebhook,
  skipWebhookEvent,

  getMe,
  createAccount,
  listAccounts,
  closeAccount,
  createApiKey,
  listApiKeys,
  updateApiKey,
  revokeApiKey,
] as const;

export const jobs: Jobs = {
  sweepIdempotencyKeys,
  pruneEvents,
  wakeWebhookSender,
  foldOldProducts: foldOldProducts.run,
  foldOldReferences: foldOldReferences.run,
};

export const api: Api = {
  name: "edge-orders",
  title: "Edge Orders",
  version: "1.0.0",
  summary:
    "An orders API for agents: no retry makes a second order, and every error says what to do.",
  walkthrough: [
    "Call `getMe` for your scopes and the budget that you have left.",
    "Call `listProducts`, with words of the name in `q`, for a product's `id`, `price` and `stock`.",
    "If you are unsure of the total, call `quoteOrder`. It runs every check and buys nothing.",
    "Call `createOrder` with `product_id` and `quantity`, or with `items`, a list of such pairs. " +
      "Add your own `reference` against duplicates, and `max_total` against a price rise.",
    "If the order is for someone, include `customer`: a two-letter `country`, and any of `name`, " +
      "`email`, `phone`, `address`, `city`, `state` and `postal_code`, which the US requires.",
    "Follow the order with `getOrder` or `listEvents`. `cancelOrder` undoes it until it ships.",
  ],
  operations,
};
