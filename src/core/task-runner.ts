import { DurableObject } from "cloudflare:workers";
import { type Api, newWorkContext, settingsProblem } from "./api.ts";
import { runtimeOf } from "./context.ts";
import type { Env } from "./env.ts";
import { describeError, writeLog } from "./log.ts";
import { attemptTask } from "./tasks/attempt.ts";
import { Dispatcher } from "./tasks/dispatcher.ts";
import { type RunnerMethods, type TaskRow, wakeRunner } from "./tasks/wake.ts";

const AFTER_OWN_FAULT_MS = 2000;
/** So that a stream of writes shares its looks at D1, and leaves it to their callers. */
const BETWEEN_LOOKS_MS = 40;
const IN_MAINTENANCE_MS = 10_000;

/**
 * The Durable Object that runs an API's tasks. One of them is the dispatcher, and the others are
 * executors. None stores anything but an alarm: the tasks are in D1.
 */
export function createTaskRunner(
  api: Api,
): new (
  state: DurableObjectState,
  env: Env,
) => DurableObject<Env> & RunnerMethods {
  return class extends DurableObject<Env> {
    readonly #dispatcher = new Dispatcher();
    #isDispatching = false;
    #isWanted = false;

    /** Wakes that arrive while it is at work share one more look. */
    async wake(finishedIds: string[]): Promise<void> {
      this.#dispatcher.finish(finishedIds);
      this.#isWanted = true;
      if (!this.#isDispatching) this.ctx.waitUntil(this.#dispatchWhileWanted());
    }

    override async alarm(): Promise<void> {
      this.#isWanted = true;
      if (!this.#isDispatching) await this.#dispatchWhileWanted();
    }

    /** Returns at once, so that the dispatcher keeps no connection open. */
    start(rows: string[]): void {
      for (const row of rows) this.ctx.waitUntil(this.#execute(JSON.parse(row)));
    }

    async #dispatchWhileWanted(): Promise<void> {
      this.#isDispatching = true;
      try {
        while (this.#isWanted) {
          this.#isWanted = false;
          const next = await this.#dispatch().catch((error: unknown) => {
            writeLog({ job: "dispatchTasks", cause: describeError(error) });
            return Date.now() + AFTER_OWN_FAULT_MS;
          });
          // An alarm is a billed write, and one that rings early only costs a look.
          const alarm = (await this.ctx.storage.getAlarm()) ?? Infinity;
          if (next < alarm || (next < Infinity && alarm <= Date.now())) {
            await this.ctx.storage.setAlarm(next);
          }
          await scheduler.wait(BETWEEN_LOOKS_MS);
        }
      } finally {
        this.#isDispatching = false;
      }
    }

    async #dispatch(): Promise<number> {
      // The cron reports a bad setting, and wakes this again once it is right.
      if (settingsProblem(api, this.env)) return Infinity;
      const runtime = runtimeOf(this.env);
      if (runtime.settings.MAINTENANCE) return Date.now() + IN_MAINTENANCE_MS;
      const enabled = api.tasks.values().filter((task) => task.isEnabled?.(this.env) !== false);
      return this.#dispatcher.dispatch([...enabled], runtime);
    }

    async #execute(row: TaskRow): Promise<void> {
      // The wake at the end covers whatever the task's commit has enqueued.
      const context = { ...newWorkContext(api, this.env, this.ctx), notify() {} };
      const task = api.tasks.get(row.type);
      // During a deploy, the dispatcher may know a task that this object does not.
      const attempt = task ? attemptTask(task, row, context) : Promise.reject();
      await attempt.catch(() => scheduler.wait(AFTER_OWN_FAULT_MS));
      const report = (): Promise<void> => wakeRunner(context, [row.id]);
      await report()
        .catch(report)
        .catch(() => {});
    }
  };
}
