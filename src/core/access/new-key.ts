import { newId } from "../ids.ts";
import { hashSecret, newSecret } from "./secret.ts";
import type { apiKeys } from "./tables.ts";

type KeyRow = typeof apiKeys.$inferSelect;
type Given = Pick<KeyRow, "accountId" | "name" | "scopes" | "createdAt"> & Partial<KeyRow>;

/** A row for `apiKeys`, and its secret, which must be shown once and never stored. */
export function newApiKey(given: Given): { row: Omit<KeyRow, "seq">; secret: string } {
  const secret = newSecret();
  const { rateLimit = null, spendingLimit = null, expiresAt = null } = given;
  const { revokedAt = null, parentKeyId = null } = given;
  const rest = { rateLimit, spendingLimit, expiresAt, revokedAt, parentKeyId };
  return { secret, row: { id: newId("key"), ...given, ...rest, secretHash: hashSecret(secret) } };
}
