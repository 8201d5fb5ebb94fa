import { capitalize, lowerCase } from "es-toolkit/string";
import type { ConsoleHints } from "#core";
import type { AnyEvent } from "./schemas.ts";

type Progress = { enabled: boolean; backlog: number; next_event_id: string | null };

const isBehind = ({ enabled, backlog }: Progress): boolean => enabled && backlog > 0;

export const hints: ConsoleHints = {
  listEvents: {
    title: ({ type }: AnyEvent) => capitalize(lowerCase(type)),
    fields: { type: { hidden: true }, after: { hidden: true }, created_at: { label: "When" } },
  },
  getWebhook: {
    about:
      "The webhook tells another system of yours about each event as it happens. Whoever deploys this service can turn it on. Here you see whether the messages arrive.",
    fields: {
      backlog: { label: "Not yet delivered" },
      next_event_id: { hidden: true },
      "last_failure.event_id": { hidden: true },
      "last_failure.status": { label: "HTTP status" },
    },
    waiting: [{ title: "Webhook backlog", when: isBehind }],
  },
  skipWebhookEvent: {
    label: "Skip the oldest event",
    when: isBehind,
    fill: ({ next_event_id }: Progress) => ({ event_id: next_event_id }),
  },
};
