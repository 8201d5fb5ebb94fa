import { invalidField } from "../../core/problems/define.ts";
import type { Page } from "../page.ts";

export const openApiPage: Page = {
  path: "/openapi.json",

  variantOf(query, api) {
    const scopes = query.getAll("scopes").flatMap((list) => list.match(/[^\s,]+/g) ?? []);
    const known = Object.keys(api.scopes);
    if (scopes.some((scope) => !known.includes(scope))) {
      const rule = `Separate any of these with commas: ${known.join(", ")}.`;
      throw invalidField("scopes", `'scopes' names a scope that does not exist. ${rule}`, known[0]);
    }
    return known.filter((scope) => scopes.includes(scope));
  },

  forms: {
    async "application/json"(site, scopes) {
      // Here, so that no other request waits for the OpenAPI library to load.
      const { openApiDocument } = await import("./document.ts");
      return openApiDocument(site, scopes.length > 0 ? scopes : undefined);
    },
  },
};
