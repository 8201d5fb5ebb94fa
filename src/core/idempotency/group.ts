// Sends commits that arrive together as one D1 batch, which costs little more than one of them.
// Only plain data passes between requests: the runtime may cancel one that waits on another's promise.
import type { Query } from "drizzle-orm";
import type { WorkContext } from "../context.ts";
import { oncePer } from "../once.ts";
import { type Row, sendBatch } from "../sql/batch.ts";
import { StorageError } from "../storage.ts";
import { abortConditionsIn } from "./statements.ts";
import { TRIPPED } from "./tables.ts";

export const GATHER_MS = 2;
const MAX_MEMBERS = 32;
/** One refusal undoes its whole group. For this long after one, more are expected. */
const WARY_MS = 1000;
/** Below this, a trip to screen a group for refusals costs more than the group saves. */
const MIN_TO_SCREEN = 4;
/** A request can be killed at any point, so what it began is not waited for any longer than this. */
const ABANDONED_MS = 1000;

interface Member {
  queries: Query[];
  groupSize?: number;
  /** Its rows, or why its batch failed, or that nothing was written and it is to go alone. */
  outcome?: Row[][] | { failure: string } | "alone";
}

interface Traffic {
  inFlight: Set<{ at: number }>;
  gathering?: { at: number; members: Member[] };
  refusedAt: number;
}

/** Apart, so that work in the background never makes a lone caller wait for company. */
export type Pool = "callers" | "background";

const idle = (): Traffic => ({ inFlight: new Set(), refusedAt: 0 });
const trafficOf = oncePer((_: D1Database) => ({ callers: idle(), background: idle() }));

const isWithin = (ms: number, at: number): boolean => Math.abs(Date.now() - at) < ms;

/** Like `sendBatch`, with the same results and the same failures. A lone commit never waits. */
export async function sendGrouped(
  context: WorkContext,
  queries: Query[],
  pool: Pool,
): Promise<Row[][]> {
  const traffic = trafficOf(context.env.DB)[pool];
  const { inFlight } = traffic;
  for (const other of inFlight) if (!isWithin(ABANDONED_MS, other.at)) inFlight.delete(other);
  const hasCompany = inFlight.size > 0;

  const flight = { at: Date.now() };
  inFlight.add(flight);
  try {
    const member: Member = { queries };
    const outcome = hasCompany ? await join(traffic, member, context) : "alone";
    context.log.group_size = member.groupSize;
    if (outcome === "alone") return await sendBatch(context, queries);
    if (Array.isArray(outcome)) return outcome;
    throw new StorageError(new Error(outcome?.failure ?? "The group's sender is gone"));
  } catch (error) {
    if (isTripped(error)) traffic.refusedAt = Date.now();
    throw error;
  } finally {
    inFlight.delete(flight);
  }
}

/** A group never waits for an earlier one to land: across an ocean, that would add a whole trip. */
async function join(
  traffic: Traffic,
  member: Member,
  context: WorkContext,
): Promise<Member["outcome"]> {
  const open = traffic.gathering;
  if (open && open.members.length < MAX_MEMBERS && isWithin(ABANDONED_MS, open.at)) {
    open.members.push(member);
    return waitFor(member, context);
  }

  const group = { at: Date.now(), members: [member] };
  traffic.gathering = group;
  const sending = scheduler.wait(GATHER_MS).then(() => {
    if (traffic.gathering === group) traffic.gathering = undefined;
    return send(group.members, traffic, context);
  });
  // The others depend on this request, even if its own caller has gone.
  context.waitUntil(sending);
  await sending;
  return member.outcome;
}

/** Looks less often as time passes, which adds at most a tenth to a long wait. */
async function waitFor(member: Member, { settings }: WorkContext): Promise<Member["outcome"]> {
  for (let waited = 0; !member.outcome && waited < 2 * settings.STORAGE_TIMEOUT_MS;) {
    const pause = Math.ceil((waited + 1) / 10);
    await scheduler.wait(pause);
    waited += pause;
  }
  return member.outcome;
}

async function send(all: Member[], traffic: Traffic, context: WorkContext): Promise<void> {
  const isWary = isWithin(WARY_MS, traffic.refusedAt);
  const members = isWary ? await screen(all, context) : all;
  if (members.length > 1) {
    try {
      const results = await sendBatch(
        context,
        members.flatMap(({ queries }) => queries),
      );
      for (const member of members) {
        member.outcome = results.splice(0, member.queries.length);
        member.groupSize = members.length;
      }
    } catch (error) {
      if (error instanceof StorageError && error.mayStillCommit) {
        // Whatever the cause was, it may have been another member, so each is worth a try alone.
        for (const member of members) member.outcome = { failure: "A group had no clear result" };
      }
    }
  }
  for (const member of all) member.outcome ??= "alone";
}

/** Fails the members that a guard would stop, as their own batch would, and returns the others. */
async function screen(members: Member[], context: WorkContext): Promise<Member[]> {
  if (members.length < MIN_TO_SCREEN) return [];
  const conditions = members.map(({ queries }) => abortConditionsIn(queries));
  const results = await sendBatch(context, conditions.flat()).catch(() => undefined);
  if (!results) return [];
  return members.filter((member, index) => {
    const isStopped = results.splice(0, conditions[index]?.length).some((rows) => rows.length > 0);
    if (isStopped) member.outcome = { failure: `SQLITE_CONSTRAINT: ${TRIPPED}` };
    return !isStopped;
  });
}

export const isTripped = (failure: unknown): boolean =>
  failure instanceof StorageError && failure.message.includes(TRIPPED);
