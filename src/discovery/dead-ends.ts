import type { MiddlewareHandler } from "hono";
import { accepts } from "hono/accepts";
import type { Api } from "../core/api.ts";
import { unknownPath } from "../core/problems/catalogue.ts";
import type { HttpEnv } from "../core/resource.ts";
import { htmlHeaders } from "./page.ts";

const supports = ["application/json", "application/problem+json", "text/html"];

/** A person who opens an address that has no page gets one that leads on, with the same status. */
export const deadEndsAsPages =
  (api: Api): MiddlewareHandler<HttpEnv> =>
  async (c, next) => {
    await next();
    const { context } = c.var;
    // An operation answers as the spec says, whoever asks.
    if (context.problem !== unknownPath && context.problem?.type.status !== 405) return;
    // Some HTTP libraries ask for HTML by default, but only a program sends a key.
    if (c.req.method !== "GET" || context.authorization) return;
    if (!c.res.headers.get("Content-Type")?.includes("json")) return;
    const wanted = accepts(c, { header: "Accept", supports, default: "application/json" });
    if (wanted !== "text/html") return;

    const { deadEndPage } = await import("./pages/dead-end.tsx");
    c.res = new Response(deadEndPage(api, context.problem, c.req.path, context), c.res);
    c.header("Content-Type", "text/html; charset=utf-8");
    for (const [name, value] of Object.entries(htmlHeaders())) c.header(name, value);
  };
