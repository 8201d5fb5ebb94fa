import * as z from "zod";
import { db, defineTask } from "#core";
import { DELIVERY, queueDeliveries } from "./outbox.ts";
import { DeliveryError, postEvent } from "./post-event.ts";
import { hasWebhook, MAX_TIMEOUT_MS, settings } from "./settings.ts";
import { webhookProgress } from "./tables.ts";

export const deliverEvent = defineTask({
  id: DELIVERY,
  input: z.looseObject({ id: z.string() }),
  isEnabled: hasWebhook,
  followEvents: queueDeliveries,
  // The post has a time-out of its own, which says more.
  timeoutSeconds: MAX_TIMEOUT_MS / 1000 + 1,
  giveUpAfterSeconds: Infinity,

  run({ input, env }) {
    const { WEBHOOK_URL = "", WEBHOOK_SECRET = "", WEBHOOK_TIMEOUT_MS } = settings.of(env);
    return postEvent(input, {
      url: WEBHOOK_URL,
      secret: WEBHOOK_SECRET,
      timeoutMs: WEBHOOK_TIMEOUT_MS,
    });
  },
  onError({ error }) {
    if (!(error instanceof DeliveryError)) return;
    return { writes: [db.update(webhookProgress).set({ lastFailure: error.failure })] };
  },
});
