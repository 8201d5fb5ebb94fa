import { and, eq, isNotNull, isNull, or } from "drizzle-orm";
import { apiKeys, db, defineQuery, type Placeholders, type Runtime } from "#core";

const revoke = defineQuery((v: Placeholders<{ id: string; secretHash: string; now: string }>) => ({
  writes: [
    db
      .update(apiKeys)
      .set({ revokedAt: v.now })
      .where(
        and(
          or(eq(apiKeys.id, v.id), eq(apiKeys.secretHash, v.secretHash)),
          isNotNull(apiKeys.parentKeyId),
          isNull(apiKeys.revokedAt),
        ),
      ),
  ],
}));

/** Only a child: a key with no parent is never a token, and may be someone's only way in. */
export async function revokeChildKey(
  runtime: Runtime,
  { id = "", secretHash = "" }: { id?: string; secretHash?: string },
): Promise<void> {
  await revoke(runtime, { id, secretHash, now: new Date().toISOString() });
}
