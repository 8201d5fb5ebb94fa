// What this API is made of. To add a resource, put its folder under resources/ and list it here.
import { defineApi } from "#core";
import { oauth } from "./oauth/index.ts";
import { accounts } from "./resources/accounts/index.ts";
import { events } from "./resources/events/index.ts";
import { orders } from "./resources/orders/index.ts";
import { payments } from "./resources/payments/index.ts";
import { products } from "./resources/products/index.ts";
import { signIn } from "./sign-in/index.ts";
import { webConsole } from "./transports/console/index.ts";

export const api = defineApi({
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
  resources: [signIn, oauth, webConsole, accounts, events, products, orders, payments],
});
