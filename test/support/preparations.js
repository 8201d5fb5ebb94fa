import { must } from "./http.js";

/** For an operation whose `example` cannot work by itself: sets the scene and returns input. */
export const PREPARATIONS = {
  createProduct: () => ({ sku: crypto.randomUUID() }),

  async shipOrder({ caller, create }) {
    const { id } = await create("orders");
    await must(`POST /orders/${id}/confirm`, caller);
    return { id };
  },

  async listEvents({ create }) {
    await create("orders");
  },

  async skipWebhookEvent({ caller, create }) {
    await create("orders");
    return { event_id: (await must("GET /webhook", caller)).next_event_id };
  },
};
