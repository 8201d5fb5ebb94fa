import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { deployment, fieldErrorsOf, send } from "../support/http.ts";

const NAME = 'Çay & 茶 "شاي" 🍵 <b>\'; --\\';
const JSON_TEXT = JSON.stringify({ name: NAME }, null, 2);
const bytes = (text) => new TextEncoder().encode(text);

const open = async (raw, headers) =>
  send("POST /accounts", { key: (await newAdmin()).key, raw, headers });

describe("a body", () => {
  it.each([
    ["with a BOM and CRLF", `\uFEFF${JSON_TEXT.replaceAll("\n", "\r\n")}\r\n`, "application/json"],
    ["with a charset", JSON_TEXT, 'Application/JSON; charset="UTF-8"'],
    ["with no Content-Type", bytes(JSON_TEXT), null],
    ["as text/plain", JSON_TEXT, "text/plain;charset=UTF-8"],
    ["under curl's default type", JSON_TEXT, "application/x-www-form-urlencoded"],
    ["as a merge patch", JSON_TEXT, "application/merge-patch+json"],
    [
      "of exactly 64 KiB",
      JSON_TEXT + " ".repeat(65_536 - bytes(JSON_TEXT).length),
      "application/json",
    ],
  ])("%s comes back unchanged", async (_, raw, type) => {
    expect((await open(raw, { "Content-Type": type })).data.name).toBe(NAME);
  });

  const utf16 = new Uint8Array(
    Uint16Array.from('\uFEFF{"name":"A"}', (c) => c.charCodeAt(0)).buffer,
  );
  it.each([
    ["empty", "", {}, "MALFORMED_JSON", "is empty"],
    ["cut short", '{"name": "A"', {}, "MALFORMED_JSON", "line 1, column 13"],
    ["a form", "name=A", {}, "MALFORMED_JSON", "not valid JSON"],
    ["stripped of its quotes by a shell", "{name:A}", {}, "MALFORMED_JSON", "line 1, column 2"],
    ["UTF-16", utf16, {}, "MALFORMED_JSON", "UTF-8"],
    [
      "Latin-1",
      new Uint8Array([...bytes('{"name":"caf'), 0xe9, ...bytes('"}')]),
      {},
      "MALFORMED_JSON",
      "UTF-8",
    ],
    [
      "XML",
      "<a/>",
      { "Content-Type": "application/xml" },
      "UNSUPPORTED_MEDIA_TYPE",
      "Content-Type",
    ],
    [
      "in another charset",
      "{}",
      { "Content-Type": "application/json; charset=iso-8859-9" },
      "UNSUPPORTED_MEDIA_TYPE",
      "Content-Type",
    ],
    [
      "compressed",
      "{}",
      { "Content-Encoding": "gzip" },
      "UNSUPPORTED_MEDIA_TYPE",
      "Content-Encoding",
    ],
    ["a byte over 64 KiB", " ".repeat(65_537), {}, "PAYLOAD_TOO_LARGE", "65536"],
    ["a list", "[]", {}, "VALIDATION_FAILED", "JSON object"],
    ["encoded twice", JSON.stringify(JSON_TEXT), {}, "VALIDATION_FAILED", "JSON object"],
    ["half a surrogate pair", '{"name":"\\ud83c"}', {}, "VALIDATION_FAILED", "broken Unicode"],
    ["a NUL in text", '{"name":"a\\u0000b"}', {}, "VALIDATION_FAILED", "control character"],
    ["blank where text is needed", '{"name":"  "}', {}, "VALIDATION_FAILED", "is empty"],
    ["null where a field is required", '{"name":null}', {}, "VALIDATION_FAILED", "is required"],
    ["a __proto__ member", '{"name":"A","__proto__":{}}', {}, "VALIDATION_FAILED", "not known"],
  ])("that is %s is refused with the cause", async (_, raw, headers, code, cause) => {
    const { body } = await open(raw, headers);
    expect(body).toMatchObject({ error_code: code, outcome: "not_applied" });
    expect(body.detail).toContain(cause);
  });

  it.each([undefined, "", "{}", "\r\n", "null"])("may be %j where none is needed", async (raw) => {
    const { key, id } = await newAdmin();
    expect((await send(`POST /keys/${id}/revoke`, { key, raw })).data.id).toBe(id);
  });

  it("cannot name another record than the path does", async () => {
    const { key, id } = await newAdmin();
    const answer = await send(`PATCH /keys/${id}`, { key, body: { id: "key_other" } });
    expect(fieldErrorsOf(answer)).toEqual({ id: "unknown_field" });
    const quoted = await send("POST /keys/key_other/revoke", { key, body: JSON.stringify({ id }) });
    expect(fieldErrorsOf(quoted)).toEqual({ body: "invalid_type" });
  });

  it("has a field error for each unknown name, even those that look alike once made safe", async () => {
    expect((await open('{"name":"A","名前":1,"価格":2}')).body.errors).toHaveLength(2);
  });
});

describe("an integer", () => {
  async function limitOf(json) {
    const { key, id } = await newAdmin();
    const raw = `{"rate_limit": {"limit": ${json}, "window_seconds": 1}}`;
    const answer = await send(`PATCH /keys/${id}`, { key, raw });
    return answer.data?.rate_limit.limit ?? fieldErrorsOf(answer);
  }

  it.each(["2", "2.0", '"2"', '" 2 "', '"2.0"', "2e0"])("may be sent as %s", async (json) => {
    expect(await limitOf(json)).toBe(2);
  });

  // "2.000" is two thousand in half the world.
  it.each(['""', "true", '"2x"', "2.5", '"2.5"', '"0x2"', '"2,0"', '"2.000"', "[2]"])(
    "is refused as %s",
    async (json) => {
      expect(await limitOf(json)).toEqual({ "rate_limit.limit": "invalid_type" });
    },
  );
});

describe("a request line", () => {
  it.each(["/accounts/?limit=1", "/accounts?limit=1&cursor=", "/accounts?limit=1&limit=1"])(
    "may be %s",
    async (path) => {
      expect((await send(`GET ${path}`, await newAdmin())).data).toHaveLength(1);
    },
  );

  it.each([
    ["?limit=1&limit=2", { limit: "invalid_type" }],
    ["?limit=101", { limit: "too_large" }],
    ["?page=2", { page: "unknown_field" }],
  ])("is refused with %s", async (query, errors) => {
    expect(fieldErrorsOf(await send(`GET /accounts${query}`, await newAdmin()))).toEqual(errors);
  });

  it("is told the known query names", async () => {
    const { body } = await send("GET /accounts?page=2", await newAdmin());
    expect(body.errors[0].message).toContain("limit, cursor");
  });

  it("may be HEAD wherever it may be GET, with bearer in any case", async () => {
    const headers = { Authorization: `bEaReR  ${(await newAdmin()).key}` };
    for (const path of ["/me", "/health", "/openapi.json"]) {
      expect(await send(`HEAD ${path}`, { headers })).toMatchObject({ status: 200, text: "" });
    }
  });
});

describe("CORS", () => {
  const via = deployment({ CORS_ORIGINS: "https://a.example, https://B.example/" });
  const preflight = (origin, options) =>
    send("OPTIONS /accounts", {
      ...options,
      headers: { Origin: origin, "Access-Control-Request-Method": "POST" },
    });

  it("is off by default", async () => {
    const { headers } = await preflight("https://a.example");
    expect(headers.get("Access-Control-Allow-Origin")).toBeNull();
  });

  it("answers a named origin's preflight with no key, and no other's", async () => {
    const { status, headers } = await preflight("https://b.example", { via });
    expect(status).toBe(204);
    expect(headers.get("Access-Control-Allow-Origin")).toBe("https://b.example");
    expect(headers.get("Access-Control-Allow-Headers")).toMatch(/Authorization.*Idempotency-Key/);
    const other = await preflight("https://c.example", { via });
    expect(other.headers.get("Access-Control-Allow-Origin")).toBeNull();
  });

  it.each(["/me", "/nowhere", "/openapi.json"])(
    "lets a page read the answer of %s",
    async (path) => {
      const { headers } = await send(`GET ${path}`, {
        via,
        headers: { Origin: "https://a.example" },
      });
      expect(headers.get("Access-Control-Allow-Origin")).toBe("https://a.example");
      expect(headers.get("Access-Control-Expose-Headers")).toMatch(/Retry-After.*X-Request-Id/);
      expect(headers.get("Vary")).toContain("Origin");
    },
  );
});
