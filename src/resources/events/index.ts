import { defineResource } from "#core";
import { deliverEvent } from "./deliver-event.ts";
import { describeWebhook } from "./describe-webhook.ts";
import { getWebhook } from "./get-webhook.ts";
import { hints } from "./hints.ts";
import { listEvents } from "./list-events.ts";
import { pruneEvents } from "./prune.ts";
import { settings } from "./settings.ts";
import { skipWebhookEvent } from "./skip-webhook-event.ts";

/** The feed and the webhook, for the events of every other resource. */
export const events = defineResource({
  operations: [listEvents, getWebhook, skipWebhookEvent],
  tasks: [deliverEvent],
  webhooks: (outline) => [describeWebhook(outline)],
  jobs: { pruneEvents },
  settings,
  hints,
});
