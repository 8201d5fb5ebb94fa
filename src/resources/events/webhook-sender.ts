import { DurableObject } from "cloudflare:workers";
import type { Env } from "../../core/env.ts";
import { describeError, writeLog } from "../../core/log.ts";
import { runtimeOf } from "../../core/settings.ts";
import type { Placeholders } from "../../core/sql/batch.ts";
import { defineQuery } from "../../core/sql/query.ts";
import { jsonObject, selectJson } from "../../core/sql/select.ts";
import { failures, isWaiting, markDone, markFailed } from "./outbox.ts";
import { postEvent } from "./post-event.ts";
import { eventMembers } from "./queries.ts";
import type { WebhookFailure } from "./schemas.ts";
import { events } from "./tables.ts";

/** Each costs a fetch and a query, and the free plan allows an invocation 50 of either. */
const EVENTS_PER_ALARM = 20;
const MAX_BACKOFF_MS = 5 * 60_000;
const AFTER_OWN_FAULT_MS = 10_000;

type LastTry = { id?: string; failure?: WebhookFailure };

/** Records how the last try went, and finds the next event, in one round trip. */
const advance = defineQuery((v: Placeholders<LastTry>) => ({
  writes: v.id && [v.failure ? markFailed(v.id, v.failure) : markDone(v.id)],
  rows: selectJson({ event: jsonObject(eventMembers), failures })
    .from(events)
    .where(isWaiting)
    .orderBy(events.seq)
    .limit(1),
}));

/** There is one of these, and it runs one alarm at a time, so events go out in order. */
export class WebhookSender extends DurableObject<Env> {
  #skipped = false;

  async wake(endBackoff: boolean): Promise<void> {
    this.#skipped ||= endBackoff;
    // During an alarm getAlarm() is null, so an event committed meanwhile gets another round.
    if (endBackoff || (await this.ctx.storage.getAlarm()) === null) {
      await this.ctx.storage.setAlarm(Date.now());
    }
  }

  override async alarm(): Promise<void> {
    this.#skipped = false;
    // The runtime gives up on a throwing alarm after six tries. This must never give up.
    const delay = await this.#deliver().catch((error: unknown) => {
      writeLog({ job: "webhook", cause: describeError(error) });
      return AFTER_OWN_FAULT_MS;
    });
    if (delay !== undefined)
      await this.ctx.storage.setAlarm(Date.now() + (this.#skipped ? 0 : delay));
  }

  /** Returns how long to wait before going on, or nothing when all is delivered. */
  async #deliver(): Promise<number | undefined> {
    const runtime = runtimeOf(this.env);
    const {
      WEBHOOK_URL: url,
      WEBHOOK_SECRET: secret,
      WEBHOOK_TIMEOUT_MS: timeoutMs,
    } = runtime.settings;
    if (!url || !secret) return undefined;

    let [next] = await advance(runtime, {});
    for (let sent = 0; next && sent < EVENTS_PER_ALARM; sent++) {
      const failure = await postEvent(next.event, { url, secret, timeoutMs });
      [next] = await advance(runtime, { id: next.event.id, failure });
      if (failure) writeLog({ job: "webhook", cause: JSON.stringify(failure) });
      if (next?.failures) return Math.min(1000 * 2 ** (next.failures - 1), MAX_BACKOFF_MS);
    }
    return next && 0;
  }
}
