import { and, eq, gt } from "drizzle-orm";
import { fields, id } from "../../core/input/fields.ts";
import { defineList, pageFields } from "../../core/operations/list.ts";
import { validationFailed } from "../../core/problems/catalogue.ts";
import { finding } from "../../core/problems/problem.ts";
import { mustExist } from "../../core/sql/guard.ts";
import { jsonObject } from "../../core/sql/select.ts";
import { confinedTo } from "../orders/queries.ts";
import { lastPrunedSeq, RETENTION_DAYS } from "./prune.ts";
import { eventMembers } from "./queries.ts";
import { Event } from "./schemas.ts";
import { events } from "./tables.ts";

const unknownEvent = validationFailed([
  finding(
    "after",
    "not_found",
    `'after' names no event that this API key can go on from. Events are kept ${RETENTION_DAYS} days: ` +
      "leave 'after' out to start from the oldest.",
  ),
]);

export const listEvents = defineList({
  id: "listEvents",
  route: "GET /events",
  scope: "orders:read",
  summary: "Follow changes to orders",
  description:
    "Call this to poll for changes, oldest first, with the last id that you saw as 'after'. " +
    `Events are kept ${RETENTION_DAYS} days. You see your account's, or all with the scope ` +
    "orders:fulfill.",
  input: fields({
    after: id("evt", "The id of the last event that you saw, from listEvents").optional(),
    ...pageFields,
  }),
  output: Event,
  problems: [unknownEvent],

  values: ({ after }, { caller }) => ({ after, account: confinedTo(caller) }),
  plan: (v) => {
    // An account's own events have no gap. Those of all accounts have none after the last pruned.
    const visible = v.account ? eq(events.accountId, v.account) : gt(events.seq, lastPrunedSeq);
    return {
      // An empty page would tell a poller, wrongly and for ever, that nothing has happened.
      guards: [v.after && mustExist(events, and(eq(events.id, v.after), visible), unknownEvent)],
      table: events,
      entry: jsonObject(eventMembers),
      visible,
      oldestFirst: true,
      after: v.after,
    };
  },
});
