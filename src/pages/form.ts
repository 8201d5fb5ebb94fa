import { HTTPException } from "hono/http-exception";
import type { BodyData } from "hono/utils/body";
import type { PageContext } from "./context.ts";

/** The fields that were posted. Hono's parser alone makes a broken body our fault, and a 500. */
export const postedFields = (c: PageContext): Promise<BodyData> =>
  c.req.parseBody().catch((cause: unknown) => {
    throw new HTTPException(400, { cause });
  });
