import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { createClient, createTools } from "../../client/index.ts";
import { callsDuring } from "../support/faults.ts";
import { deployment, fieldErrorsOf, must, ORIGIN, send, tally, times } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { lessonsWorker, useLessonTables } from "../support/lessons.ts";
import { logLines } from "../support/logs.ts";
import { callTool, rpc } from "../support/mcp.ts";
import { inlined, specOf } from "../support/spec.ts";

useLessonTables();

const via = deployment({}, lessonsWorker);
const body = { name: "Pupil" };
const enrol = (options) => send("POST /test-pupils", { via, body, ...options });

function clientWith(apiKey) {
  const address = crypto.randomUUID();
  const fetch = (url, init) =>
    via.fetch(
      new Request(url, { ...init, headers: { ...init.headers, "CF-Connecting-IP": address } }),
    );
  return createClient({ baseUrl: ORIGIN, apiKey, fetch });
}

describe("a public operation", () => {
  it("is in the spec with no security, no 401 and a longer idempotency key", async () => {
    const spec = await specOf(via);
    const { security, responses, requestBody } = spec.paths["/test-pupils"].post;
    expect(security).toEqual([]);
    expect(Object.keys(responses)).not.toContain("401");
    expect(JSON.stringify(inlined(spec, requestBody))).toContain('"minLength":16');
  });

  it("pays no heed to a key, even a bad one", async () => {
    expect((await enrol({ key: "junk" })).status).toBe(201);
  });

  it("works through a client that has no key", async () => {
    const client = clientWith(null);
    const { data } = await client.call("POST /test-pupils", body);
    expect((await clientWith(data.secret).call("GET /me")).data).toMatchObject({
      scopes: ["lessons:read"],
    });
    await expect(client.call("GET /me")).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  });

  it("is among the tools of any key", async () => {
    const { key } = await newKey({ via, scopes: ["lessons:read"] });
    const { tools } = (await rpc("tools/list", {}, { key, via })).body.result;
    const { inputSchema } = tools.find(({ name }) => name === "enrol");
    expect(inputSchema.properties.idempotency_key.minLength).toBe(16);
    expect(await (await createTools(clientWith(key))).execute("enrol", body)).toMatchObject({
      ok: true,
    });
  });
});

describe("the limit of an address", () => {
  it("is counted exactly, over HTTP and MCP together, and spares other addresses", async () => {
    const address = crypto.randomUUID();
    expect(tally(await times(12, () => enrol({ address })))).toEqual({
      201: 5,
      RATE_LIMIT_EXCEEDED: 7,
    });

    const args = { ...body, idempotency_key: crypto.randomUUID() };
    const refused = await callTool("enrol", args, { via, address });
    expect(refused.body).toMatchObject({
      error_code: "RATE_LIMIT_EXCEEDED",
      outcome: "not_applied",
    });
    expect(Number(refused.headers.get("Retry-After"))).toBeGreaterThan(600);
    expect((await enrol()).status).toBe(201);
    expect((await send("GET /test-timetable", { via, address })).status).toBe(200);
  });

  it("is kept in a Durable Object, and by default is RATE_LIMIT", async () => {
    const options = {
      via: deployment({ RATE_LIMIT: "2" }, lessonsWorker),
      address: crypto.randomUUID(),
    };
    const calls = await callsDuring(async () => {
      const answers = await times(3, () => send("GET /test-timetable", options));
      expect(tally(answers)).toEqual({ 200: 2, RATE_LIMIT_EXCEEDED: 1 });
    });
    expect(calls[0].target).toBe("object");
  });
});

describe("a public write", () => {
  it("needs an idempotency key of 16 characters", async () => {
    const key = crypto.randomUUID();
    const short = await enrol({ idempotencyKey: key.slice(0, 15) });
    expect(fieldErrorsOf(short)).toEqual({ "Idempotency-Key": "invalid_format" });
    expect(short.body.errors[0].message).toContain("16 to 255");
    expect((await enrol({ idempotencyKey: key.slice(0, 16) })).status).toBe(201);
  });

  it("shows nothing of the first answer to a reuse of its key", async () => {
    const idempotencyKey = crypto.randomUUID();
    const { data } = await enrol({ idempotencyKey });
    const reuse = await enrol({ idempotencyKey, body: { name: "Other" } });
    expect(reuse.body.error_code).toBe("IDEMPOTENCY_KEY_REUSED");
    expect(reuse.text).not.toContain(data.id);
    expect(reuse.text).not.toContain("existing_id");
  });

  it("reveals a new key to one of its repeats, and never stores or logs it", async () => {
    const idempotencyKey = crypto.randomUUID();
    const answers = await times(4, () => enrol({ idempotencyKey }));
    expect(new Set(answers.map(({ data }) => data.id)).size).toBe(1);
    const secrets = answers.flatMap(({ data }) => data.secret ?? []);
    expect(secrets).toHaveLength(1);
    expect(await must("GET /test-lessons", { via, key: secrets[0] })).toEqual([]);

    const stored = await env.DB.prepare("select * from idempotency_keys where key = ?")
      .bind(idempotencyKey)
      .first();
    expect(stored.data).toContain(answers[0].data.id);
    expect(JSON.stringify([stored, logLines])).not.toContain(secrets[0]);
  });
});
