import { expect, it } from "vitest";
import { api } from "../../../src/app.ts";
import { send } from "../../support/http.ts";
import { newKey } from "../../support/keys.ts";
import { toolsFor } from "../../support/mcp.ts";

const BUYER = ["products:read", "orders:read", "orders:write"];

it("keeps a buyer's tools under 13 KB, since a model pays for them on every turn", async () => {
  const buyer = await newKey({ scopes: BUYER });
  // Another resource's public tools are not the shop's to count.
  const isPublic = (name) => api.operations.some((each) => each.id === name && each.isPublic);
  const tools = (await toolsFor(buyer)).filter(({ name }) => !isPublic(name));
  const paidFor = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));
  expect(paidFor.map(({ name }) => name)).toContain("createOrder");
  expect(JSON.stringify(paidFor).length).toBeLessThan(13_000);
});

it("has a host ask first before an order, and not before a quote", async () => {
  const { paths, components } = (await send("GET /openapi.json")).body;
  expect(paths["/orders"].post["x-openai-isConsequential"]).toBe(true);
  expect(paths["/orders/quote"].post["x-openai-isConsequential"]).toBe(false);
  expect(components.schemas.Event.properties.order.$ref).toBe("#/components/schemas/Order");
  const tools = await toolsFor(await newKey({ scopes: BUYER }));
  const { annotations } = tools.find(({ name }) => name === "createOrder");
  expect(annotations).toMatchObject({ destructiveHint: true, openWorldHint: true });
});
