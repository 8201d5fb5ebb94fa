import type { RouteConfig } from "@hono/zod-openapi";
import { pascalCase } from "es-toolkit/string";
import type { Webhook } from "../../core/resource.ts";
import type { Components } from "./components.ts";
import { namedSchema } from "./schemas.ts";

export function webhookRoute(webhook: Webhook, components: Components): RouteConfig {
  const { id, summary, description, headers, body } = webhook;
  const schema = namedSchema(body, "output", `${pascalCase(id)}Body`, components);
  return {
    operationId: id,
    method: "post",
    path: id,
    tags: ["webhooks"],
    summary,
    description,
    security: [],
    parameters: Object.entries(headers).map(([name, description]) => ({
      name,
      in: "header",
      required: true,
      description,
      schema: { type: "string" },
    })),
    requestBody: { required: true, content: { "application/json": { schema: schema as never } } },
    responses: { "2XX": { description: "Delivered. After any other answer, it is sent again." } },
  };
}
