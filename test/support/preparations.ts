import { env } from "cloudflare:workers";
import { newId } from "#core";
import { must } from "./http.ts";
import type { Caller, Fields, Json } from "./types.ts";

/** By operation id. `create("keys")` makes a record of that collection, as `caller`. */
export type Preparations = Record<
  string,
  (scene: {
    caller: Caller;
    create(collection: string): Promise<Json>;
  }) => Fields | Promise<Fields | undefined>
>;

/** Of a kind that no resource declares, so that it never runs. */
async function newFailedTask() {
  const id = newId("task");
  await env.DB.prepare(
    `insert into tasks (id, type, input, not_before, gave_up_at, created_at)
     values (?1, 'retired', '{}', ?2, ?2, ?2)`,
  )
    .bind(id, new Date().toISOString())
    .run();
  return { id };
}

/** For an operation whose `example` cannot work by itself: sets the scene and returns input. */
export const PREPARATIONS: Preparations = {
  createProduct: () => ({ sku: crypto.randomUUID() }),

  async shipOrder({ caller, create }) {
    const { id } = await create("orders");
    await must(`POST /orders/${id}/confirm`, caller);
    return { id };
  },

  listApiKeys: ({ caller }) => ({ id: caller.account_id }),

  retryTask: newFailedTask,
  discardTask: newFailedTask,

  async listEvents({ create }) {
    await create("orders");
  },

  async skipWebhookEvent({ caller, create }) {
    await create("orders");
    return { event_id: (await must("GET /webhook", caller)).next_event_id };
  },
};
