import { test } from "node:test";
import { mustRun } from "./support/processes.ts";

test("the SDKs of OpenAI, Anthropic and Gemini take the tool definitions as they are", async () => {
  await mustRun(["npx", "tsc", "-p", "e2e/fixtures/providers"]);
});
