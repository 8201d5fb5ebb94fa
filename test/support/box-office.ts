// For tests on the API of tickets.ts.
import { env } from "cloudflare:workers";
import { beforeAll } from "vitest";
import { useTables } from "./declared.ts";
import { send, useWorker } from "./http.ts";
import { TICKET_TABLES, ticketsApi, ticketsWorker } from "./tickets.ts";
import type { Caller, Fields, SendOptions } from "./types.ts";

/** Sends the requests of a file or a group to that API, in place of the one in app.ts. */
export function useTickets() {
  useTables(TICKET_TABLES);
  useWorker(ticketsWorker, ticketsApi);
  // Neither API's spec has the other's events.
  const dropEvents = () => env.DB.exec("delete from events");
  beforeAll(() => dropEvents().then(() => dropEvents));
}

export const COURSE_ID = "7b0e4c1a-52d3-4f6e-9a18-c3d5e7f90b24";

/** The input for one place, which costs 500. */
export const ONE_PLACE = Object.freeze({ course_id: COURSE_ID, quantity: 1 });

/** Buys one place, unless `body` says otherwise. The other options are those of `send`. */
export const buyTicket = (
  { key }: { key: string },
  { body, ...options }: SendOptions & { body?: Fields } = {},
) => send("POST /test-tickets", { key, body: { ...ONE_PLACE, ...body }, ...options });

export const ticketsOf = ({ account_id }: Pick<Caller, "account_id">) =>
  env.DB.prepare("select count(*) as n from test_tickets where accountId = ?")
    .bind(account_id)
    .first<number>("n");
