import type { Runtime, WorkContext } from "./context.ts";
import { type BackgroundHandler, commitInBackground } from "./idempotency/background.ts";
import { describeError, writeLog } from "./log.ts";

export interface JobContext extends Runtime {
  /** Commits a handler's writes, once, and only if what it read still holds. */
  commit(handler: BackgroundHandler): Promise<void>;
}

export type Job = (context: JobContext) => Promise<unknown>;

/** Runs every job, whichever fail, and then fails itself so that the cron's history shows it. */
export async function runJobs(jobs: [string, Job][], context: WorkContext): Promise<void> {
  const { env, settings } = context;
  if (settings.MAINTENANCE) return;
  const failed: string[] = [];
  for (const [job, run] of jobs) {
    const commit: JobContext["commit"] = (handler) =>
      commitInBackground({ route: `job ${job}` }, handler, context);
    await Promise.try(run, { env, settings, commit }).catch((error: unknown) => {
      writeLog({ job, cause: describeError(error) });
      failed.push(job);
    });
  }
  if (failed.length > 0) throw new Error(`Jobs failed: ${failed.join(", ")}`);
}
