// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { rehearseWithTools } from "../client/rehearsal.ts";
import { COURSE_ID, ticketsOf, useTickets } from "../support/box-office.ts";

useTickets();

/** Drops each unknown field, and gives each other one its example. */
function fix(args, errors) {
  const fixed = structuredClone(args);
  for (const { field, code, example } of errors) {
    const steps = field.match(/\w+/g);
    const name = steps.pop();
    const parent = steps.reduce((value, step) => value[step], fixed);
    if (code === "unknown_field") delete parent[name];
    else parent[name] = example;
  }
  return fixed;
}

it("fixes several bad fields in one further call, from errors[] alone", async () => {
  const { tools, agent, sent } = await rehearseWithTools();
  const ticket = {
    items: [{ course_id: COURSE_ID, quantity: 2.5 }],
    guest: { country: "US", email: "nobody" },
    gift_wrap: true,
  };

  const refused = await tools.execute("createTicket", ticket);
  expect(refused).toMatchObject({ retryable: false, outcome: "not_applied" });
  expect(refused.errors.map(({ field }) => field).sort()).toEqual([
    "gift_wrap",
    "guest.email",
    "guest.postal_code",
    "items[0].quantity",
  ]);

  // A stubborn repeat never leaves the wrapper, and gets the same field errors.
  const repeated = await tools.execute("createTicket", ticket);
  const placed = await tools.execute("createTicket", fix(ticket, repeated.errors));

  expect(placed).toMatchObject({ ok: true, data: { status: "pending" } });
  expect(sent.map(({ status }) => status)).toEqual([422, 201]);
  expect(await ticketsOf(agent)).toBe(1);
});
