import { and, eq, gt, inArray, or, sql } from "drizzle-orm";
import {
  defineList,
  events,
  fields,
  finding,
  id,
  mustExist,
  type Outline,
  pageFields,
  validationFailed,
} from "#core";
import { eventJson } from "./outbox.ts";
import { lastPrunedSeq, RETENTION_DAYS } from "./prune.ts";
import { eventSchemaOf } from "./schemas.ts";

const unknownEvent = validationFailed([
  finding(
    "after",
    "not_found",
    `'after' names no event that this API key can go on from. Events are kept ${RETENTION_DAYS} days: ` +
      "leave 'after' out to start from the oldest.",
  ),
]);

export function listEvents(outline: Outline) {
  const scopes = [...new Set(outline.events.flatMap((event) => event.scopes))];
  return defineList({
    id: "listEvents",
    route: "GET /events",
    scope: scopes.length > 0 ? scopes : "admin",
    summary: "Follow changes",
    description:
      "Call this to poll for changes to the records that you may see, oldest first, with the " +
      `last id that you saw as 'after'. Events are kept ${RETENTION_DAYS} days.`,
    input: fields({
      after: id("evt", "The id of the last event that you saw, from listEvents").optional(),
      ...pageFields,
    }),
    output: eventSchemaOf(outline),
    problems: [unknownEvent],
    pagesById: true,

    handler({ input: { after, cursor }, caller, hasScope }) {
      const readable = outline.events.filter((event) => event.scopes.some(hasScope));
      const ofAllAccounts = readable.filter((event) => hasScope(event.allAccountsScope ?? "admin"));
      const isAmong = (kinds: typeof readable) =>
        inArray(
          events.type,
          kinds.map(({ type }) => type),
        );

      const isOwn = and(eq(events.accountId, caller.accountId), isAmong(readable));
      // The + makes SQLite start from the caller's place, and not from the oldest event.
      const seq = after || cursor ? sql`+${events.seq}` : sql`${events.seq}`;
      // An account's own events have no gap. Those of all accounts have none after the last pruned.
      const visible =
        ofAllAccounts.length === 0
          ? isOwn
          : and(gt(seq, lastPrunedSeq), or(isAmong(ofAllAccounts), isOwn));
      return {
        // An empty page would tell a poller, wrongly and for ever, that nothing has happened.
        guards: after ? [mustExist(events, and(eq(events.id, after), visible), unknownEvent)] : [],
        table: events,
        entry: eventJson,
        visible,
        oldestFirst: true,
        after,
      };
    },
  });
}
