import { expect, it } from "vitest";
import { runCron } from "../support/cron.ts";
import { deployment, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { rpc } from "../support/mcp.ts";

const WEBHOOK_SECRET = `whsec_${btoa("x".repeat(32))}`;

it.each([
  [{ CURRENCY: "dollars" }, "CURRENCY"],
  [{ IDEMPOTENCY_TTL_SECONDS: "1 day" }, "IDEMPOTENCY_TTL_SECONDS"],
  [{ RATE_LIMIT: 0 }, "RATE_LIMIT"],
  [{ MAINTENANCE: "yes" }, "MAINTENANCE"],
  [{ ERROR_FORMAT: "xml" }, "ERROR_FORMAT"],
  [{ CORS_ORIGINS: "app.example" }, "CORS_ORIGINS"],
  [{ WEBHOOK_URL: "https://warehouse.example/hook" }, "WEBHOOK_SECRET"],
  [{ WEBHOOK_URL: "https://warehouse.example/hook", WEBHOOK_SECRET: "hunter2" }, "WEBHOOK_SECRET"],
  [{ WEBHOOK_URL: "http://warehouse.example/hook", WEBHOOK_SECRET }, "WEBHOOK_URL"],
])("refuses %j by name, and never shows the value", async (settings, name) => {
  const answer = await send("GET /health", { via: deployment(settings) });
  expect(answer.body).toMatchObject({ error_code: "SETUP_REQUIRED", requires_human: true });
  expect(answer.body.detail).toContain(`The setting '${name}'`);
  expect(answer.text).not.toMatch(/hunter2|warehouse/);
  await expect(runCron(settings)).rejects.toThrow(name);
});

it.each([
  { CURRENCY: " try ", MAINTENANCE: "False", RATE_LIMIT: "100", ERROR_FORMAT: "Problem" },
  { MAINTENANCE: false, RATE_LIMIT: 100 },
  { WEBHOOK_URL: "", WEBHOOK_SECRET: "", CORS_ORIGINS: "" },
  { WEBHOOK_URL: "http://localhost:9000/hook", WEBHOOK_SECRET },
])("takes %j", async (settings) => {
  expect((await send("GET /health", { via: deployment(settings) })).data).toEqual({ status: "ok" });
});

it("reports a bad setting in the chosen error format", async () => {
  const via = deployment({ ERROR_FORMAT: "envelope", RATE_LIMIT: "many" });
  expect((await send("GET /me", { via })).body.error).toMatchObject({
    field: "RATE_LIMIT",
    retry: false,
  });
});

it.each([
  ["vscode-file://vscode-app", "vscode-file://vscode-app"],
  ["https://a.example, chrome-extension://abcdef/", "chrome-extension://abcdef"],
  ["capacitor://localhost", "capacitor://localhost"],
  ["HTTPS://App.example:443/", "https://app.example"],
])("lets CORS_ORIGINS=%s allow %s, and no other", async (CORS_ORIGINS, origin) => {
  const [{ key }, via] = [await newKey(), deployment({ CORS_ORIGINS })];
  const allowed = async (Origin) =>
    [
      await send("GET /me", { key, via, headers: { Origin } }),
      await rpc("tools/list", {}, { key, via, headers: { Origin } }),
    ].map(({ headers }) => headers.get("Access-Control-Allow-Origin"));
  expect(await allowed(origin)).toEqual([origin, origin]);
  expect(await allowed("null")).toEqual([null, null]);
  expect(await allowed("vscode-file://other")).toEqual([null, null]);
});
