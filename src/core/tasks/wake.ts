import type { Runtime, Signal, WorkContext } from "../context.ts";
import { callStorage } from "../storage.ts";
import type { tasks } from "./tables.ts";
import type { Task } from "./task.ts";

export type TaskRow = Pick<
  typeof tasks.$inferSelect,
  "id" | "type" | "input" | "failedTries" | "failingSince"
>;

/** What the objects of the task runner answer to. */
export interface RunnerMethods extends Rpc.DurableObjectBranded {
  wake(finishedIds: string[]): Promise<void>;
  /** The tasks as JSON. */
  start(rows: string[]): void;
}

declare global {
  namespace Cloudflare {
    interface Env {
      TASKS: DurableObjectNamespace<RunnerMethods>;
    }
  }
}

/** Also a job of the cron, which makes up for any wake that was lost. */
export async function wakeRunner(runtime: Runtime, finishedIds: string[] = []): Promise<void> {
  await callStorage(runtime, () => runtime.env.TASKS.getByName("dispatcher").wake(finishedIds));
}

/** Wakes the runner if a commit has left it work. Nothing waits for that. */
export function notifyRunner(
  signals: Signal[],
  declared: Map<string, Task>,
  context: WorkContext,
): void {
  const followsEvents = (task: Task): boolean =>
    task.followEvents !== undefined && task.isEnabled?.(context.env) !== false;
  const hasWork =
    signals.includes("task") ||
    (signals.includes("event") && declared.values().some(followsEvents));
  if (hasWork) context.waitUntil(wakeRunner(context).catch(() => {}));
}
