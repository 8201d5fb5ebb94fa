import type { Runtime } from "./context.ts";
import type { Env } from "./env.ts";
import { describeError, writeLog } from "./log.ts";
import { runtimeOf } from "./settings.ts";

export type Jobs = Record<string, (runtime: Runtime) => Promise<void>>;

/** Runs every job, whichever fail, and then fails itself so that the cron's history shows it. */
export async function runJobs(jobs: Jobs, env: Env): Promise<void> {
  const runtime = runtimeOf(env);
  const failed: string[] = [];
  for (const [job, run] of Object.entries(jobs)) {
    await run(runtime).catch((error: unknown) => {
      writeLog({ job, cause: describeError(error) });
      failed.push(job);
    });
  }
  if (failed.length > 0) throw new Error(`Jobs failed: ${failed.join(", ")}`);
}
