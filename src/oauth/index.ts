// OAuth 2.1 for MCP clients. The access token is a child API key, so nothing else knows of OAuth.
import { cors } from "hono/cors";
import { defineResource } from "#core";
import { pageMiddleware } from "../pages/middleware.ts";
import { registerClient } from "./clients.ts";
import { sweepOAuthCodes } from "./codes.ts";
import { errorsAsOAuth, onlyPost } from "./errors.ts";
import {
  pointToMetadata,
  RESOURCE_METADATA,
  resourceMetadata,
  serverMetadata,
} from "./metadata.ts";
import { issueToken, revokeToken } from "./token.ts";

const consent = () => import("./consent.ts");

/** These endpoints read no cookie, so a page on any site may call them. */
const anyOrigin = cors({ allowMethods: ["GET", "POST"], maxAge: 7200 });

export const oauth = defineResource({
  jobs: { sweepOAuthCodes },
  routes(app, api) {
    app.use("/mcp", pointToMetadata);

    for (const [path, document] of Object.entries({
      [RESOURCE_METADATA]: resourceMetadata(""),
      [`${RESOURCE_METADATA}/mcp`]: resourceMetadata("/mcp"),
      "/.well-known/oauth-authorization-server": serverMetadata,
    })) {
      app.use(path, anyOrigin).get((c) => c.json(document(api, c.var.context.origin)));
    }

    app.use("/oauth/authorize", ...pageMiddleware(api));
    app.on(["GET", "POST"], "/oauth/authorize", async (c) => (await consent()).authorize(c, api));

    for (const [path, handler] of Object.entries({
      "/oauth/register": registerClient,
      "/oauth/token": issueToken,
      "/oauth/revoke": revokeToken,
    })) {
      app.all(path, anyOrigin, errorsAsOAuth, onlyPost, handler);
    }
  },
});
