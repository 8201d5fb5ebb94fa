import { bodyLimit } from "hono/body-limit";
import { parseJson } from "../../core/input/json.ts";
import {
  MAX_BODY_BYTES,
  malformedJson,
  payloadTooLarge,
  unsupportedMediaType,
} from "../../core/problems/catalogue.ts";
import { Problem } from "../../core/problems/problem.ts";
import type { HttpContext } from "./context.ts";

/** JSON's own types, and those that fetch() and curl put on a body when given none. */
const JSON_CARRIERS =
  /^(application\/([\w.-]+\+)?json|text\/plain|application\/x-www-form-urlencoded|)\s*(;|$)/i;
const OTHER_CHARSET = /;\s*charset\s*=(?!\s*"?(utf-?8|us-ascii)"?\s*(;|$))/i;

/** Throws on bytes that are not UTF-8. It keeps a BOM, which a signature may cover. */
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

async function readBytes(c: HttpContext, maxSize: number): Promise<ArrayBuffer> {
  const withinLimit = bodyLimit({
    maxSize,
    onError: () => Promise.reject(payloadTooLarge(maxSize)),
  });
  let bytes = new ArrayBuffer(0);
  await withinLimit(c, async () => {
    bytes = await c.req.raw.arrayBuffer();
  }).catch((thrown: unknown) => {
    throw thrown instanceof Problem ? thrown : malformedJson("was cut off before its end");
  });
  return bytes;
}

export const readText = async (c: HttpContext, maxBytes: number): Promise<string> =>
  decode(await readBytes(c, maxBytes));

/** The body as JSON, or undefined if there is none. */
export async function readJson(c: HttpContext): Promise<unknown> {
  const bytes = await readBytes(c, MAX_BODY_BYTES);
  if (bytes.byteLength === 0) return undefined;

  const type = c.req.header("Content-Type") ?? "";
  if (!JSON_CARRIERS.test(type) || OTHER_CHARSET.test(type)) {
    throw unsupportedMediaType("Content-Type");
  }
  if (!/^(identity)?$/i.test(c.req.header("Content-Encoding") ?? "")) {
    throw unsupportedMediaType("Content-Encoding");
  }
  const text = decode(bytes).replace(/^\uFEFF/, "");
  return text.trim() === "" ? undefined : parseJson(text);
}

function decode(bytes: ArrayBuffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw malformedJson("is not encoded as UTF-8");
  }
}
