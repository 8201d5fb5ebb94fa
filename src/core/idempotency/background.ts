// Writes that no API key makes: a task's result, another service's callback, a job.
import type { Runtime, WorkContext } from "../context.ts";
import { newId } from "../ids.ts";
import { onlyMembers } from "../only-members.ts";
import { maintenance, resourceBusy } from "../problems/catalogue.ts";
import type { Read } from "../sql/reader.ts";
import { withReruns } from "../sql/rerun.ts";
import { commit } from "./commit.ts";
import { type Changes, writeStatements } from "./statements.ts";

/** What every handler gets. `now` is taken once for each run, so that it agrees with itself. */
export interface HandlerContext extends Runtime {
  now: string;
  read: Read;
}

/** With nothing to change, it may return nothing. */
export type BackgroundHandler<Extra = unknown> = (
  context: HandlerContext & Extra,
) => Changes | undefined | Promise<Changes | undefined>;

export interface BackgroundKey {
  /** What kind of work it is. */
  route: string;
  /** Which piece of that work. With none, each call is a new piece. */
  key?: string;
  keepSeconds?: number;
}

/** Commits a handler's writes as an operation's are: serializably, and once for each key. */
export async function commitInBackground(
  { route, key = newId("run"), keepSeconds = 3600 }: BackgroundKey,
  handler: BackgroundHandler,
  context: WorkContext,
): Promise<void> {
  const { env, settings, requestId } = context;
  if (settings.MAINTENANCE) throw maintenance;
  await withReruns(context, resourceBusy, () => {
    const now = new Date().toISOString();
    const expiresAt = new Date(Date.parse(now) + keepSeconds * 1000).toISOString();
    const nobody = { accountId: "", apiKeyId: "", fingerprint: "", status: 200 };
    return commit(
      {
        claim: { ...nobody, route, key, requestId, now, expiresAt },
        pool: "background",
        access: [],
        async prepare(read) {
          const changes = await handler({ env, settings, now, read });
          return {
            statements: writeStatements(onlyMembers(changes ?? {}, ["guards", "writes"])),
            data: "{}",
          };
        },
      },
      context,
    );
  });
}
