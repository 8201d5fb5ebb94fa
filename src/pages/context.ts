import type { Context } from "hono";
import type { HttpEnv } from "../core/resource.ts";

export type PageContext = Context<HttpEnv>;
