import { expect, it } from "vitest";
import { api } from "../../../src/app.ts";
import { newKey } from "../../support/keys.ts";
import { toolsFor } from "../../support/mcp.ts";

it("keeps a buyer's tools under 12 KB, since a model pays for them on every turn", async () => {
  const buyer = await newKey({ scopes: ["products:read", "orders:read", "orders:write"] });
  // Another resource's public tools are not the shop's to count.
  const isPublic = (name) => api.operations.some((each) => each.id === name && each.isPublic);
  const tools = (await toolsFor(buyer)).filter(({ name }) => !isPublic(name));
  const paidFor = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));
  expect(paidFor.map(({ name }) => name)).toContain("createOrder");
  expect(JSON.stringify(paidFor).length).toBeLessThan(12_000);
});
