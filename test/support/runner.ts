// The task runner sleeps unless a test starts it, so that no test meets another's background work.
import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import { api } from "../../src/app.ts";
import type { Task } from "../../src/core/tasks/task.ts";
import { TaskRunner } from "../../src/index.ts";
import { stopClock } from "./clock.ts";

let runnerEnv: typeof env | undefined;
const used = new Set<string>();

for (const method of ["wake", "alarm", "start"]) {
  const real = TaskRunner.prototype[method];
  TaskRunner.prototype[method] = function (...args) {
    if (!runnerEnv) return;
    used.add(String(this.ctx.id));
    this.env = runnerEnv;
    return real.apply(this, args);
  };
}

export const isRunnerOn = () => runnerEnv !== undefined;

const dispatcher = () => env.TASKS.getByName("dispatcher");

/** Like `expect`, for something that background work is about to make true. */
export const soon = <Value>(read: () => Value) =>
  expect.poll(read, { interval: 10, timeout: 15_000 });

interface RunnerOptions {
  /** For the runner alone. Give the same to `deployment` for the requests. */
  settings?: Record<string, unknown>;
  /** Tasks that the test declares, beside those of the API. */
  tasks?: Task[];
  /** Leaves the tasks that are already waiting, which are otherwise dropped. */
  keepsWaiting?: boolean;
}

/** Runs tasks until the test ends. */
export async function startRunner({ settings, tasks = [], keepsWaiting }: RunnerOptions = {}) {
  if (!keepsWaiting) await env.DB.exec("delete from tasks");
  for (const task of tasks) {
    task.install();
    api.tasks.set(task.id, task);
  }
  runnerEnv = { ...env, ...settings };

  onTestFinished(async () => {
    runnerEnv = undefined;
    for (const id of used) {
      const object = env.TASKS.get(env.TASKS.idFromString(id));
      await runInDurableObject(object, (_, { storage }) => storage.deleteAlarm());
      await evictDurableObject(object);
    }
    used.clear();
    for (const { id } of tasks) api.tasks.delete(id);
  });

  return {
    /** As a deploy would. */
    changeSettings(changed: Record<string, unknown>) {
      runnerEnv = { ...runnerEnv, ...changed };
    },
    wake: () => dispatcher().wake([]),
  };
}

/** Stops the clock a day ahead, where no alarm rings until the test moves the clock up to it. */
export function stopRunnerClock() {
  const clock = stopClock(Date.now() + 86_400_000);
  const alarm = () => runInDurableObject(dispatcher(), (_, { storage }) => storage.getAlarm());
  return {
    async advance(seconds: number) {
      await soon(alarm).not.toBeNull();
      clock.advance(seconds);
      if ((await alarm()) <= Date.now()) await runDurableObjectAlarm(dispatcher());
    },
  };
}
