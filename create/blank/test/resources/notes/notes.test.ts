import { expect, it } from "vitest";
import { must, send, tally, times } from "../../support/http.ts";
import { newKey } from "../../support/keys.ts";

it("gives a title to one of ten racing callers", async () => {
  const { key } = await newKey({ scopes: ["notes:read", "notes:write"] });
  const answers = await times(10, () => send("POST /notes", { key, body: { title: "Ideas" } }));
  expect(tally(answers)).toEqual({ 201: 1, TITLE_TAKEN: 9 });
  expect(await must("GET /notes", { key })).toMatchObject([{ title: "Ideas", body: null }]);
});
