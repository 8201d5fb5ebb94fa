import { describe, expect, it } from "vitest";
import { COURSE_ID, ticketsOf, useTickets } from "../support/box-office.ts";
import { fieldErrorsOf, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { sendMessage } from "../support/mcp.ts";
import { again, TRANSPORTS } from "../support/transports.ts";

useTickets();

describe.each(TRANSPORTS)("a member sent twice over %s", (_, call) => {
  it.each([
    ["max_total", (line) => ({ ...line, max_total: 1, [again("max_total")]: null })],
    ["max_total", (line) => ({ ...line, max_total: null, [again("max_total")]: 1 })],
    ["quantity", (line) => ({ ...line, [again("quantity")]: 2 })],
    ["reference", (line) => ({ ...line, reference: "PO-1", [again("reference")]: "" })],
    ["items", (line) => ({ items: [line], [again("items")]: [line, line] })],
    ["items[0].quantity", (line) => ({ items: [{ ...line, [again("quantity")]: 2 }] })],
    ["guest.country", (line) => ({ ...line, guest: { country: "DE", [again("country")]: "FR" } })],
    ["guest.country", (line) => ({ ...line, guest: '{"country":"DE","country":"FR"}' })],
  ])("is refused as %s, and nothing is bought", async (field, inputWith) => {
    const agent = await newKey();
    const input = inputWith({ course_id: COURSE_ID, quantity: 1 });
    const answer = await call("createTicket", input, { key: agent.key });
    expect(fieldErrorsOf(answer)).toMatchObject({ [field]: "duplicate" });
    expect(answer.body.detail).toContain(`'${field}' is sent more than once`);
    expect(await ticketsOf(agent)).toBe(0);
  });

  it("is refused when it is the idempotency key", async () => {
    const input = { name: "A", idempotency_key: "a", [again("idempotency_key")]: "b" };
    const answer = await call("createAccount", input);
    expect(answer.body.error_code).toBe("IDEMPOTENCY_KEY_INVALID");
  });

  it("is refused when it is an id", async () => {
    const answer = await call("revokeApiKey", { id: "key_a", [again("id")]: "key_b" });
    expect(Object.keys(fieldErrorsOf(answer))).toEqual(["id"]);
  });

  it("is refused however its name is escaped", async () => {
    const deliver = (text) => text.replace('"name":"A"', '"name":"A","n\\u0061me":"B"');
    const answer = await call("createAccount", { name: "A" }, { deliver });
    expect(fieldErrorsOf(answer)).toEqual({ name: "duplicate" });
  });

  it("is taken when both values agree", async () => {
    const { data } = await call("createAccount", { name: "A", [again("name")]: "A" });
    expect(data.name).toBe("A");
  });
});

it.each([
  '"id":1,"id":2,"method":"tools/call","params":{"name":"getMe"}',
  '"id":1,"method":"tools/list","method":"tools/call","params":{"name":"getMe"}',
  '"id":1,"method":"tools/call","params":{"name":"getMe"},"params":null',
  '"id":1,"method":"tools/call","params":{"name":"listAccounts","name":"getMe"}',
  '"id":1,"method":"tools/call","params":{"name":"getMe","arguments":{"a":1},"arguments":{}}',
])("refuses an MCP message that repeats one of its own members: %s", async (members) => {
  const { body } = await sendMessage({
    key: (await newKey()).key,
    raw: `{"jsonrpc":"2.0",${members}}`,
  });
  expect(body.error_code).toBe("MALFORMED_JSON");
  expect(body.detail).toMatch(/'(id|method|params|params\.name|params\.arguments)' more than once/);
});

it.each([
  ['{\n  "max_total": NaN\n}', "line 2, column 16"],
  ['{\r\n  "quantity": 1,\r\n}', "line 3, column 1"],
  ["{'quantity': 1}", "line 1, column 2"],
  ['{"quantity": 1} {"quantity": 2}', "line 1, column 17"],
  ['{"quantity": 1 // one\n}', "line 1, column 16"],
  ['{"quantity": 01}', "line 1, column 15"],
  ['{"quantity": 1', "line 1, column 15"],
  ['{"reference": "a\tb"}', "line 1, column 15"],
  ['{"quantity":\u00a01}', "line 1, column 13"],
])("gives the place of the syntax error in %j", async (raw, place) => {
  const { key } = await newKey();
  for (const route of ["POST /test-tickets", "POST /mcp"]) {
    const { body } = await send(route, { key, raw });
    expect(body.error_code).toBe("MALFORMED_JSON");
    expect(body.detail).toContain(place);
  }
});
