// The limit: an order and its log line, with no router, key, rate limit, validation or idempotency.
import { newId } from "../../src/core/ids.ts";
import { created, logRequest, placeOrder } from "./place-order.ts";

const payer = { keyId: "key_0", accountId: "acct_0" };

export default {
  async fetch(request, env) {
    const started = Date.now();
    const requestId = newId("req");
    const order = await placeOrder(env.DB, await request.json(), payer);
    logRequest(requestId, 201, started, payer);
    return created(order, requestId);
  },
} satisfies ExportedHandler<{ DB: D1Database }>;
