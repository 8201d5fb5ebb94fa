import { randomBytes } from "@noble/hashes/utils.js";
import { sha256 } from "../sha256.ts";

/** Lets secret scanners find a leaked key. If you change it, keys with the old one still work. */
export const KEY_PREFIX = "eo_";

const SECRET = /\b[a-z0-9]{1,12}_([0-9a-f]{48})([0-9a-f]{8})\b/;

const checksumOf = (random: string): string => sha256(random).toHex().slice(0, 8);

/** The checksum lets junk fail with no I/O. */
export function newSecret(): string {
  const random = randomBytes(24).toHex();
  return `${KEY_PREFIX}${random}${checksumOf(random)}`;
}

export function isWellFormed(secret: string): boolean {
  const [whole, random, checksum] = SECRET.exec(secret) ?? [];
  return whole === secret && random !== undefined && checksumOf(random) === checksum;
}

/** The secret in what a person has pasted, which may have quotes or other words around it. */
export const findSecretIn = (text: string): string => SECRET.exec(text)?.[0] ?? "";

/** The only form in which a secret is stored. 192 random bits need no salt and no stretching. */
export const hashSecret = (secret: string): string => sha256(secret).toHex();
