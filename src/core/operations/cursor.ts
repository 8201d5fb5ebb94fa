// A cursor holds the last row's place in the order, so that it outlives the row. It is encrypted,
// because that place includes `seq`, which would tell a customer how busy the API is.
import { concatBytes, randomBytes } from "@noble/hashes/utils.js";
import { apiKeys } from "../access/tables.ts";
import { fromBase64Url, toBase64Url } from "../base64url.ts";
import type { Runtime } from "../context.ts";
import { sha256 } from "../sha256.ts";
import { defineQuery } from "../sql/query.ts";
import { selectJson } from "../sql/select.ts";

export const CURSOR_PREFIX = "cur_";
const IV_BYTES = 12;
const CIPHER = "AES-GCM";

/** Random, secret, the same in every isolate and never changed, with nothing to set up. */
const findOldestKey = defineQuery(() => ({
  rows: selectJson({ hash: apiKeys.secretHash }).from(apiKeys).orderBy(apiKeys.seq).limit(1),
}));

let secret: string | undefined;

/** `list` names the list and its order. A cursor opens only for the one that made it. */
async function keyFor(list: string, runtime: Runtime): Promise<CryptoKey> {
  secret ??= (await findOldestKey(runtime, {}))[0]?.hash;
  return crypto.subtle.importKey("raw", sha256(`${secret} ${list}`), CIPHER, false, [
    "encrypt",
    "decrypt",
  ]);
}

export async function sealCursor(
  place: unknown[],
  list: string,
  runtime: Runtime,
): Promise<string> {
  const key = await keyFor(list, runtime);
  const iv = randomBytes(IV_BYTES);
  const plain = new TextEncoder().encode(JSON.stringify(place));
  const sealed = await crypto.subtle.encrypt({ name: CIPHER, iv }, key, plain);
  return CURSOR_PREFIX + toBase64Url(concatBytes(iv, new Uint8Array(sealed)));
}

/** Undefined unless this list made the cursor. */
export async function openCursor(
  cursor: string,
  list: string,
  runtime: Runtime,
): Promise<unknown[] | undefined> {
  const key = await keyFor(list, runtime);
  try {
    const bytes = fromBase64Url(cursor.slice(CURSOR_PREFIX.length));
    const iv = bytes.subarray(0, IV_BYTES);
    const plain = await crypto.subtle.decrypt({ name: CIPHER, iv }, key, bytes.subarray(IV_BYTES));
    return JSON.parse(new TextDecoder().decode(plain));
  } catch {
    return undefined;
  }
}
