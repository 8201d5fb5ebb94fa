// An API that sells tickets for courses: nested input, money, a budget, events and an agent's
// scopes. The engine's tests use it, so that they pass whatever app.ts lists.
import { and, eq } from "drizzle-orm";
import * as sqlite from "drizzle-orm/sqlite-core";
import * as z from "zod";
import {
  amount,
  applyClear,
  choice,
  clearField,
  country,
  db,
  defineEvent,
  defineList,
  defineProblem,
  defineRead,
  defineResource,
  defineWrite,
  email,
  fields,
  flag,
  id,
  integer,
  list,
  newId,
  notFound,
  notSetAndCleared,
  pageFields,
  rule,
  text,
  uuid,
} from "#core";
import { oauth } from "../../src/oauth/index.ts";
import { charge, withinBudget } from "../../src/resources/accounts/budget.ts";
import { accounts } from "../../src/resources/accounts/index.ts";
import { overBudgetExample } from "../../src/resources/accounts/problems.ts";
import { events } from "../../src/resources/events/index.ts";
import { signIn } from "../../src/sign-in/index.ts";
import { webConsole } from "../../src/transports/console/index.ts";
import { createWorker } from "../../src/worker.ts";
import { about, apiOf } from "./declared.ts";

const PRICE = 500;
const PLACES = 50;
const STATUSES = ["pending", "confirmed", "cancelled"] as const;

const tickets = sqlite.sqliteTable("test_tickets", {
  seq: sqlite.integer().primaryKey(),
  id: sqlite.text().notNull(),
  accountId: sqlite.text().notNull(),
  status: sqlite.text().notNull(),
  reference: sqlite.text(),
  ticket: sqlite.text({ mode: "json" }).notNull(),
});

export const TICKET_TABLES = {
  test_tickets:
    "seq integer primary key, id text unique, accountId text, status text, reference text, ticket text",
};

const Item = fields({
  course_id: uuid("The course's id"),
  quantity: integer("Places to take", { min: 1, max: 100, example: 1 }),
});

const Guest = fields({
  name: text("Their name", { max: 200 }).optional(),
  email: email("Their e-mail address").optional(),
  phone: text("Their phone number", { max: 40 }).optional(),
  country: country(),
  postal_code: text("Required in the US", { max: 20, example: "94107", trim: true }).optional(),
}).check(
  rule(({ country, postal_code }, report) => {
    if (country === "US" && !postal_code) {
      report(["postal_code"], "required_conditional", "is missing");
    }
  }),
);

const reference = text("Your own name for the ticket", { max: 100, trim: true }).optional();
const note = text("Anything else", { max: 200 }).optional();
const ticketId = id("tkt", "The ticket's id");

const TicketRequest = fields({
  ...Item.partial().shape,
  items: list("For several courses", Item, { min: 1, max: 10 }).optional(),
  guest: Guest.describe("Who attends.").optional(),
  reference,
  note,
  max_total: amount("The most to pay", { min: 0, max: 1e15 }).optional(),
});

const Ticket = z.object({
  id: z.string(),
  account_id: z.string(),
  status: z.enum(STATUSES),
  course_id: z.string().optional(),
  quantity: z.int(),
  total: z.int(),
  guest: Guest.optional(),
  reference: z.string().optional(),
  note: z.string().nullish(),
});

const ticketNotFound = notFound("ticket", "listTickets");
const soldOut = defineProblem({
  code: "SOLD_OUT",
  status: 409,
  field: "quantity",
  message: `A course has only ${PLACES} places.`,
  advice: "Lower 'quantity'.",
});
const tooDear = defineProblem({
  code: "TOO_DEAR",
  status: 422,
  field: "max_total",
  message: "The ticket costs more than 'max_total'.",
  advice: "Take fewer places.",
});

const audience = { allAccountsScope: "tickets:check" };
const ticketEvents = {
  pending: defineEvent("ticket.created", Ticket, audience),
  confirmed: defineEvent("ticket.confirmed", Ticket, audience),
  cancelled: defineEvent("ticket.cancelled", Ticket, audience),
};

function priceOf({ items = [], quantity = items.length, max_total = Infinity }) {
  if (quantity > PLACES) throw soldOut;
  if (quantity * PRICE > max_total) throw tooDear;
  return { quantity, total: quantity * PRICE };
}

const visibleTo = ({ caller, hasScope }) =>
  hasScope("tickets:check") ? undefined : eq(tickets.accountId, caller.accountId);

async function findTicket(context) {
  const isThis = and(eq(tickets.id, context.input.id), visibleTo(context));
  const [row] = await context.read(db.select().from(tickets).where(isThis));
  if (!row) throw ticketNotFound;
  return row.ticket;
}

const save = (ticket) =>
  db.update(tickets).set({ status: ticket.status, ticket }).where(eq(tickets.id, ticket.id));

export const createTicket = defineWrite({
  id: "createTicket",
  route: "POST /test-tickets",
  status: 201,
  scope: "tickets:write",
  consequence: "spends",
  ...about("Buy a ticket"),
  input: TicketRequest,
  output: Ticket,
  problems: [soldOut, tooDear, overBudgetExample("quantity")],
  handler({ input, caller: { accountId, keyId }, now }) {
    const row = { id: newId("tkt"), accountId, status: "pending", reference: input.reference };
    const ticket = Ticket.parse({ ...input, ...priceOf(input), ...row, account_id: accountId });
    const payment = { keyId, cost: ticket.total, at: now };
    return {
      guards: [withinBudget(payment, "quantity")],
      writes: [
        db.insert(tickets).values({ ...row, ticket }),
        charge(payment),
        ticketEvents.pending.record(ticket),
      ],
      data: ticket,
    };
  },
});

const quoteTicket = defineRead({
  id: "quoteTicket",
  route: "POST /test-tickets/quote",
  scope: "tickets:write",
  ...about("Price a ticket"),
  input: TicketRequest,
  output: Ticket.pick({ quantity: true, total: true }),
  problems: [soldOut, tooDear],
  handler: ({ input }) => ({ data: priceOf(input) }),
});

const ofOneTicket = { input: fields({ id: ticketId }), output: Ticket, problems: [ticketNotFound] };

const getTicket = defineRead({
  id: "getTicket",
  route: "GET /test-tickets/{id}",
  scope: "tickets:read",
  ...about("Read a ticket"),
  ...ofOneTicket,
  handler: async (context) => ({ data: await findTicket(context) }),
});

const updateTicket = defineWrite({
  id: "updateTicket",
  route: "PATCH /test-tickets/{id}",
  scope: "tickets:check",
  ...about("Change a ticket"),
  ...ofOneTicket,
  input: fields({
    id: ticketId,
    note,
    total: amount("Its new price", { min: 0, max: 1e9 }).optional(),
    printed: flag("Whether it is on paper").optional(),
    clear: clearField(["note"]),
  }).check(notSetAndCleared()),
  async handler(context) {
    const ticket = { ...(await findTicket(context)), ...applyClear(context.input) };
    return { writes: [save(ticket)], data: ticket };
  },
});

const moveTo = (status) => async (context) => {
  const ticket = { ...(await findTicket(context)), ...context.input, status };
  return { writes: [save(ticket), ticketEvents[status].record(ticket)], data: ticket };
};

const confirmTicket = defineWrite({
  id: "confirmTicket",
  route: "POST /test-tickets/{id}/confirm",
  scope: "tickets:check",
  ...about("Confirm a ticket"),
  ...ofOneTicket,
  input: fields({ id: ticketId, note }),
  handler: moveTo("confirmed"),
});

const cancelTicket = defineWrite({
  id: "cancelTicket",
  route: "POST /test-tickets/{id}/cancel",
  scope: "tickets:write",
  consequence: "irreversible",
  ...about("Cancel a ticket"),
  ...ofOneTicket,
  handler: moveTo("cancelled"),
});

const listTickets = defineList({
  id: "listTickets",
  route: "GET /test-tickets",
  scope: "tickets:read",
  ...about("List tickets"),
  input: fields({ status: choice("Only these", STATUSES).optional(), reference, ...pageFields }),
  output: Ticket,
  handler: ({ input: { status, reference }, caller, hasScope }) => ({
    table: tickets,
    entry: (row) => row.ticket,
    visible: visibleTo({ caller, hasScope }),
    filters: [status && eq(tickets.status, status), reference && eq(tickets.reference, reference)],
  }),
});

export const ticketsApi = apiOf(
  signIn,
  oauth,
  webConsole,
  accounts,
  events,
  defineResource({
    scopes: {
      "tickets:read": "See tickets",
      "tickets:write": "Buy and cancel tickets",
      "tickets:check": "Check the tickets of every account",
    },
    agentScopes: ["tickets:read", "tickets:write"],
    operations: [
      createTicket,
      quoteTicket,
      getTicket,
      listTickets,
      updateTicket,
      confirmTicket,
      cancelTicket,
    ],
    events: Object.values(ticketEvents),
  }),
);

export const ticketsWorker = createWorker(ticketsApi);
