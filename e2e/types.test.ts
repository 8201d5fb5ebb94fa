import { it } from "node:test";
import { mustRun } from "./support/processes.ts";

it("infers an author's types, and refuses the mistakes that it can see", async () => {
  await mustRun(["npx", "tsc", "-p", "e2e/types"]);
});
