import { describe, expect, it } from "vitest";
import { COURSE_ID, ONE_PLACE, ticketsOf, useTickets } from "../support/box-office.ts";
import { deployment, fieldErrorsOf, must, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { rpc } from "../support/mcp.ts";
import { TRANSPORTS } from "../support/transports.ts";

useTickets();

const number = JSON.rawJSON;
const MAJOR_UNITS = [
  ...["20.00", " 20.00 ", "19.99", "20,00", "$20", "2.000", "2,000"],
  ...["25.00", "25.50", "25.5", "25.000", "0.00", "2500.0000000000000001"].map(number),
];
const MINOR_UNITS = [2500, "2500", " 2500 ", "2500.0", number("2500.0"), number("2.5E3")];

describe.each(TRANSPORTS)("money over %s", (_, call) => {
  const budget = (amount) => ({ spending_limit: { amount, period: "day" } });
  const ticket = async (max_total) => ({
    course_id: COURSE_ID,
    quantity: 1,
    max_total,
  });

  it.each([
    ["createTicket", "max_total", ticket],
    ["quoteTicket", "max_total", ticket],
    [
      "createApiKey",
      "spending_limit.amount",
      async (amount) => ({
        id: (await newKey()).account_id,
        name: "Agent",
        scopes: ["tickets:read"],
        ...budget(amount),
      }),
    ],
    [
      "updateApiKey",
      "spending_limit.amount",
      async (amount) => ({
        id: (await newKey()).id,
        spending_limit: JSON.stringify(budget(amount).spending_limit),
      }),
    ],
  ])("%s refuses major units in %s", async (name, field, inputWith) => {
    for (const amount of MAJOR_UNITS) {
      const answer = await call(name, await inputWith(amount));
      expect(fieldErrorsOf(answer), JSON.stringify(amount)).toEqual({ [field]: "invalid_type" });
      expect(answer.body).toMatchObject({
        status: 422,
        detail: expect.stringContaining("minor units"),
      });
    }
  });

  it("takes a whole number however a client prints it", async () => {
    const { id } = (await call("createTicket", ONE_PLACE)).data;
    for (const total of MINOR_UNITS) {
      expect((await call("updateTicket", { id, total })).data.total).toBe(2500);
    }
  });

  it("still takes 2.00 for a count", async () => {
    const input = { course_id: COURSE_ID, quantity: number("2.00") };
    expect((await call("createTicket", input)).data.total).toBe(1000);
  });

  it("never takes a blank or a stand-in for no ceiling", async () => {
    const agent = await newKey();
    for (const blank of ["", " ", "NaN", "null", [], {}, false]) {
      const answer = await call("createTicket", await ticket(blank), { key: agent.key });
      expect(fieldErrorsOf(answer)).toEqual({ max_total: "invalid_type" });
    }
    expect(await ticketsOf(agent)).toBe(0);
  });
});

it.each([
  ["USD", 2, "1999 is 19.99 USD"],
  ["KWD", 3, "1999 is 1.999 KWD"],
  ["JPY", 0, "1999 is 1999 JPY"],
  ["HUF", 2, "1999 is 19.99 HUF"],
  ["IQD", 3, "1999 is 1.999 IQD"],
])("gives the minor unit of %s wherever an agent looks", async (CURRENCY, digits, example) => {
  const [{ key }, via] = [await newKey(), deployment({ CURRENCY })];
  expect((await must("GET /me", { key, via })).minor_unit).toEqual({ digits, example });
  for (const { text } of [
    await send("GET /openapi.json", { via }),
    await send("GET /llms.txt", { via }),
    await rpc("server/discover", {}, { key, via }),
  ]) {
    expect(new Set(text.match(/1999 is [\d.]+ [A-Z]{3}/g))).toEqual(new Set([example]));
  }
});
