import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import type { HttpEnv } from "../../core/resource.ts";
import type { Settings } from "../../core/settings.ts";
import type { HttpContext } from "./context.ts";

export const allowsOrigin = ({ CORS_ORIGINS }: Settings, origin: string): boolean =>
  CORS_ORIGINS.includes(origin) || CORS_ORIGINS.includes("*");

const corsHeaders = cors({
  origin: (origin, c) =>
    allowsOrigin((c as HttpContext).get("context").settings, origin) ? origin : null,
  allowHeaders: [
    "Authorization",
    "Content-Type",
    "Idempotency-Key",
    "If-None-Match",
    "Mcp-Method",
    "Mcp-Name",
    "MCP-Protocol-Version",
  ],
  exposeHeaders: [
    "Allow",
    "Deprecation",
    "ETag",
    "Idempotency-Replayed",
    "Link",
    "Location",
    "RateLimit",
    "RateLimit-Policy",
    "Retry-After",
    "Sunset",
    "WWW-Authenticate",
    "X-Request-Id",
  ],
  maxAge: 7200,
});

export const corsIfConfigured: MiddlewareHandler<HttpEnv> = (c, next) =>
  c.get("context").settings.CORS_ORIGINS.length > 0 ? corsHeaders(c, next) : next();
