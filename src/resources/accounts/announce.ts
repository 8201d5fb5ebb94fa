// A limiter holds a copy of its key's grant. These tell it to drop that copy.

import { and, eq, or, type SQL } from "drizzle-orm";
import {
  announceKeyChange,
  apiKeys,
  defineQuery,
  isLiveKey,
  type Placeholders,
  type Runtime,
  selectJson,
} from "#core";
import { isKeyOrChild } from "./queries.ts";

type Changed = { id: string; now: string };

function announcer(
  affects: (v: Placeholders<Changed>) => SQL | undefined,
): (changed: { id: string }, runtime: Runtime) => Promise<void> {
  const findKeys = defineQuery((v: Placeholders<Changed>) => ({
    rows: selectJson({ secretHash: apiKeys.secretHash }).from(apiKeys).where(affects(v)),
  }));
  return async ({ id }, runtime) => {
    const keys = await findKeys(runtime, { id, now: new Date().toISOString() });
    const notices = keys.map(({ secretHash }) => announceKeyChange(secretHash, runtime));
    // One lost notice must not let the answer leave before the others arrive.
    const lost = (await Promise.allSettled(notices)).find((notice) => notice.status === "rejected");
    if (lost) throw lost.reason;
  };
}

/** A key may have any number of dead children. Their limiters find out from the next batch. */
export const announceKey = announcer((v) =>
  and(isKeyOrChild(v.id), or(eq(apiKeys.id, v.id), isLiveKey(v.now))),
);

export const announceAccount = announcer((v) => and(eq(apiKeys.accountId, v.id), isLiveKey(v.now)));
