import { api, jobs } from "./app.ts";
import { createWorker } from "./worker.ts";

export { Limiter } from "./core/access/limiter.ts";
export { WebhookSender } from "./resources/events/webhook-sender.ts";

export default createWorker(api, jobs);
