import { hash, randomBytes } from "node:crypto";

const SECRET = /^eo_([0-9a-f]{48})([0-9a-f]{8})$/;

const checksumOf = (random: string): string => hash("sha256", random).slice(0, 8);

/** The prefix lets secret scanners find a leaked key. The checksum lets junk fail with no I/O. */
export function newSecret(): string {
  const random = randomBytes(24).toString("hex");
  return `eo_${random}${checksumOf(random)}`;
}

export function isWellFormed(secret: string): boolean {
  const [, random, checksum] = SECRET.exec(secret) ?? [];
  return random !== undefined && checksumOf(random) === checksum;
}

/** The only form in which a secret is stored. 192 random bits need no salt and no stretching. */
export const hashSecret = (secret: string): string => hash("sha256", secret);
