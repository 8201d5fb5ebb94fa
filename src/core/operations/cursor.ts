// A cursor holds the last row's place in the order, so that it outlives the row. It is encrypted,
// because that place includes `seq`, which would tell a customer how busy the API is.
import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { apiKeys } from "../access/tables.ts";
import type { Runtime } from "../context.ts";
import { defineQuery } from "../sql/query.ts";
import { selectJson } from "../sql/select.ts";

export const CURSOR_PREFIX = "cur_";
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Random, secret, the same in every isolate and never changed, with nothing to set up. */
const findOldestKey = defineQuery(() => ({
  rows: selectJson({ hash: apiKeys.secretHash }).from(apiKeys).orderBy(apiKeys.seq).limit(1),
}));

let secret: string | undefined;

/** `list` names the list and its order. A cursor opens only for the one that made it. */
async function keyFor(list: string, runtime: Runtime): Promise<Buffer> {
  secret ??= (await findOldestKey(runtime, {}))[0]?.hash;
  return hash("sha256", `${secret} ${list}`, "buffer");
}

export async function sealCursor(
  place: unknown[],
  list: string,
  runtime: Runtime,
): Promise<string> {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", await keyFor(list, runtime), iv);
  const sealed = [cipher.update(JSON.stringify(place), "utf8"), cipher.final()];
  return CURSOR_PREFIX + Buffer.concat([iv, cipher.getAuthTag(), ...sealed]).toString("base64url");
}

/** Undefined unless this list made the cursor. */
export async function openCursor(
  cursor: string,
  list: string,
  runtime: Runtime,
): Promise<unknown[] | undefined> {
  const key = await keyFor(list, runtime);
  const bytes = Buffer.from(cursor.slice(CURSOR_PREFIX.length), "base64url");
  try {
    const iv = bytes.subarray(0, IV_BYTES);
    const decipher = createDecipheriv("aes-256-gcm", key, iv, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const place = [decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()];
    return JSON.parse(Buffer.concat(place).toString());
  } catch {
    return undefined;
  }
}
