import type { Outline } from "#core";
import { eventSchemaOf } from "./schemas.ts";

export const describeWebhook = (outline: Outline) => ({
  id: "receiveEvent",
  summary: "Receive an event",
  description:
    "Each event is posted to the operator's WEBHOOK_URL, signed as Standard Webhooks says. " +
    "It may come more than once: ignore an id that you have seen.",
  headers: {
    "webhook-id": "The event's id.",
    "webhook-timestamp": "When this try was signed, in Unix seconds.",
    "webhook-signature": "v1, then a comma and the base64 HMAC-SHA256 of id.timestamp.body.",
  },
  body: eventSchemaOf(outline),
});
