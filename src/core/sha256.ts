// Not node:crypto, whose loading slows every cold start. Not crypto.subtle, which is async.
import { sha256 as digest } from "@noble/hashes/sha2.js";

const utf8 = new TextEncoder();

export const sha256 = (text: string): Uint8Array<ArrayBuffer> => digest(utf8.encode(text));
