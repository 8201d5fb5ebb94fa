// Finds the tasks that are due, and hands them to executors. It only remembers which are running.
// If it forgets that, a task runs once more under the same key, which `run` must allow anyway.
import { and, eq, gt, lte, min, notInArray, sql } from "drizzle-orm";
import { chunk } from "es-toolkit/array";
import type { Runtime } from "../context.ts";
import { oncePer } from "../once.ts";
import { compile, jsonOf, runBatch } from "../sql/batch.ts";
import { placeholder } from "../sql/prepared.ts";
import { selectJson } from "../sql/select.ts";
import { callStorage } from "../storage.ts";
import { timeoutMsOf } from "./attempt.ts";
import { tasks } from "./tables.ts";
import type { Task } from "./task.ts";

/** An invocation may wait on six connections. */
const CONNECTIONS = 5;
/** For each kind of task, so that a service that hangs takes no room from the others. */
const MAX_RUNNING = 100;
/** Time for a try's commit, after which its executor counts as lost. */
const GRACE_MS = 30_000;
/** An object that is idle for 10 s loses its memory. */
const HEARTBEAT_MS = 5000;

const statementsOf = oncePer((task: Task) => {
  const now = placeholder<string>("now");
  const isOfType = eq(tasks.type, task.id);
  const { id, type, input, failedTries, failingSince } = tasks;
  const running = sql`(select value from json_each(${placeholder("running")}))`;
  const due = selectJson({ id, type, input, failedTries, failingSince })
    .from(tasks)
    .where(and(isOfType, lte(tasks.runAt, now), notInArray(tasks.id, running)))
    .orderBy(tasks.runAt)
    .limit(placeholder(`room.${task.id}`) as never);
  const next = selectJson({ at: min(tasks.runAt) })
    .from(tasks)
    .where(and(isOfType, gt(tasks.runAt, now)));
  return {
    follow: (task.followEvents?.(now) ?? []).map(compile),
    due: compile(due),
    next: compile(next),
  };
});

export class Dispatcher {
  readonly #running = new Map<string, { type: string; executor: number; until: number }>();

  finish(ids: string[]): void {
    for (const id of ids) this.#running.delete(id);
  }

  /** Starts what is due. Returns when to look again, which may be never. */
  async dispatch(kinds: Task[], runtime: Runtime): Promise<number> {
    if (kinds.length === 0) return Infinity;
    for (const [id, { until }] of this.#running) if (until < Date.now()) this.#running.delete(id);

    const statements = kinds.map(statementsOf);
    const busy = Object.groupBy(this.#running.values(), ({ type }) => type);
    const rooms = kinds.map(({ id }) => [`room.${id}`, MAX_RUNNING - (busy[id]?.length ?? 0)]);
    const results = await runBatch(
      runtime,
      (["follow", "due", "next"] as const).flatMap((part) => statements.flatMap((of) => of[part])),
      {
        now: new Date().toISOString(),
        running: [...this.#running.keys()],
        ...Object.fromEntries(rooms),
      },
    );
    const nextTimes = jsonOf(results.splice(-kinds.length).flat()).map((row) => JSON.parse(row).at);
    const due = results.slice(-kinds.length);

    const handovers = Map.groupBy(
      kinds.flatMap((task, index) => jsonOf(due[index]).map((row) => this.#assign(task, row))),
      ({ executor }) => executor,
    );
    for (const group of chunk([...handovers], CONNECTIONS)) {
      await Promise.all(group.map(([executor, given]) => this.#handOver(executor, given, runtime)));
    }
    const heartbeat = this.#running.size > 0 ? Date.now() + HEARTBEAT_MS : Infinity;
    return Math.min(heartbeat, ...nextTimes.filter(Boolean).map(Date.parse));
  }

  /** The first executor with a free connection, so that a quiet API keeps only one awake. */
  #assign(task: Task, row: string): { id: string; row: string; executor: number } {
    const loads = Object.groupBy(this.#running.values(), ({ executor }) => executor);
    let executor = 0;
    while ((loads[executor]?.length ?? 0) >= CONNECTIONS) executor++;
    const { id } = JSON.parse(row);
    this.#running.set(id, {
      type: task.id,
      executor,
      until: Date.now() + timeoutMsOf(task) + GRACE_MS,
    });
    return { id, row, executor };
  }

  async #handOver(
    executor: number,
    given: { id: string; row: string }[],
    runtime: Runtime,
  ): Promise<void> {
    const rows = given.map(({ row }) => row);
    await callStorage(runtime, () =>
      runtime.env.TASKS.getByName(`executor ${executor}`).start(rows),
    ).catch(() => {
      // It may have started them all the same, so they are left alone for a moment.
      for (const { id } of given) {
        const running = this.#running.get(id);
        if (running) running.until = Date.now() + HEARTBEAT_MS / 2;
      }
    });
  }
}
