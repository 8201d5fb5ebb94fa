import type { RequestContext, Runtime } from "../../core/context.ts";
import { callStorage } from "../../core/storage.ts";
import type { WebhookSender } from "./webhook-sender.ts";

declare module "../../core/env.ts" {
  interface Env {
    WEBHOOK: DurableObjectNamespace<WebhookSender>;
  }
}

/** Also the cron's job, which makes up for any wake that was lost. */
export async function wakeWebhookSender(runtime: Runtime, endBackoff = false): Promise<void> {
  if (!runtime.settings.WEBHOOK_URL) return;
  await callStorage(runtime, () => runtime.env.WEBHOOK.getByName("sender").wake(endBackoff));
}

/** The request does not wait for it. */
export function wakeWebhook(context: RequestContext, { endBackoff = false } = {}): void {
  context.waitUntil(wakeWebhookSender(context, endBackoff).catch(() => {}));
}
