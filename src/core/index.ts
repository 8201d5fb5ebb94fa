// `#core`: everything that a resource imports from the engine. It loads in Node too.
// biome-ignore-all assist/source/organizeImports: They are grouped by what they are for.

// Resources

/**
 * @example
 * defineApi({ name, title, version, summary, walkthrough, resources: [accounts, bookings] })
 */
export { defineApi } from "./api.ts";
/**
 * @example
 * defineResource({ scopes: { "bookings:write": "Book rooms" }, operations: [createBooking] })
 */
export { defineResource } from "./api.ts";
/**
 * @example
 * const mail = defineSettings(fields({ MAIL_URL: serviceUrl() })); mail.of(env).MAIL_URL
 */
export { defineSettings } from "./settings.ts";
/** @example const roomClosing = defineExtensionPoint<(roomId: string) => Write[]>() */
export { defineExtensionPoint } from "./extension.ts";
/**
 * @example
 * routes: (app) => app.put("/files/:id", async (c) => { await requireScope(c.var.context, "files:write"); … })
 */
export { requireScope } from "./access/authenticate.ts";
/** @example await countPublicCall(c.var.context, { name: "rsvp", limit: 30, window_seconds: 60 }) */
export { countPublicCall } from "./access/authenticate.ts";

// Operations

/**
 * @example
 * defineWrite({ …, handler: ({ input }) => ({ writes: [db.insert(rooms).values(room)], data: room }) })
 */
export { defineWrite } from "./operations/write.ts";
/** @example defineRead({ …, handler: async ({ read }) => ({ data: (await read(query))[0] }) }) */
export { defineRead } from "./operations/read.ts";
/**
 * @example
 * defineList({ …, handler: () => ({ table: rooms, orderBy: rooms.name }) })
 */
export { defineList } from "./operations/list.ts";
/** @example input: fields({ day: day.optional(), ...pageFields }) */
export { pageFields } from "./operations/list.ts";
/** @example await read(db.select().from(rooms).where(eq(rooms.id, input.id))) */
export { db } from "./sql/select.ts";
/** @example newId("bkg") // bkg_01a2b3c4d5e6f708192a3b4c5d6e7f80 */
export { newId } from "./ids.ts";

// Input fields

/** @example input: fields({ name: text("The name", { max: 50 }) }) */
export { fields } from "./input/fields.ts";
/** @example text("The room's name", { max: 50, example: "Garden", trim: true }) */
export { text } from "./input/fields.ts";
/** @example integer("Guests", { min: 1, max: 20, example: 4 }) */
export { integer } from "./input/fields.ts";
/** @example amount("The price of an hour", { min: 0, max: 1_000_000, example: 2500 }) */
export { amount } from "./input/fields.ts";
/** @example flag("Whether it has a window") */
export { flag } from "./input/fields.ts";
/** @example choice("The layout", ["theatre", "boardroom"]) */
export { choice } from "./input/fields.ts";
/** @example list("Guests to invite", email("A guest"), { min: 1, max: 20 }) */
export { list } from "./input/fields.ts";
/** @example id("bkg", "The booking's id, from listBookings") */
export { id } from "./input/fields.ts";
/** @example uuid("The device's id") */
export { uuid } from "./input/fields.ts";
/** @example time("When it starts", { example: "2030-05-01T09:00:00Z" }) */
export { time } from "./input/fields.ts";
/** @example email("Where the receipt goes") */
export { email } from "./input/fields.ts";
/** @example fields({ country: country() }) */
export { country } from "./input/fields.ts";
/** @example defineSettings(fields({ MAIL_URL: serviceUrl().optional() })) */
export { serviceUrl } from "./input/fields.ts";
/**
 * @example
 * fields({ … }).check(rule(({ from, to }, report) => from === to && report(["to"], "conflict", "equals 'from'")))
 */
export { rule } from "./input/fields.ts";
/** @example rule(({ guest }) => isRecord(guest) && …) */
export { isRecord } from "./input/fields.ts";
/** @example fields({ note: note.optional(), clear: clearField(["note"]) }) */
export { clearField } from "./input/clear.ts";
/**
 * @example
 * fields({ note: note.optional(), clear: clearField(["note"]) }).check(notSetAndCleared())
 */
export { notSetAndCleared } from "./input/clear.ts";
/** @example applyClear({ clear: ["note"] }) // { note: null } */
export { applyClear } from "./input/clear.ts";
/** @example cleanIdentifier(" A\u200b-1 ") // "A-1" */
export { cleanIdentifier } from "./input/identifier.ts";
/** @example foldIdentifier("Ａ－１") // "A-1" */
export { foldIdentifier } from "./input/identifier.ts";
/** @example index("by_folded_code").on(table.foldedCode).where(isBeyondAscii("code")) */
export { isBeyondAscii } from "./input/identifier.ts";

// Output fields

/** @example created_at: timestamp("When it was booked") */
export { timestamp } from "./output.ts";
/** @example price: money("What the booking cost") */
export { money } from "./output.ts";
/** @example z.object({ price: money("The price"), currency }) */
export { currency } from "./output.ts";
/** @example minorUnitDigits("JPY") // 0 */
export { minorUnitDigits } from "./currency.ts";
/** @example minorUnitExample("USD") // "1999 is 19.99 USD" */
export { minorUnitExample } from "./currency.ts";

// Problems

/**
 * @example
 * defineProblem({ code: "ROOM_TAKEN", status: 409, field: "start", message: "It is booked then.", advice: "Choose another 'start'." })
 */
export { defineProblem } from "./problems/define.ts";
/** @example throw invalidField("end", "'end' must be after 'start'.") */
export { invalidField } from "./problems/define.ts";
/** @example const roomNotFound = notFound("room", "listRooms", "room_id") */
export { notFound } from "./problems/catalogue.ts";
/** @example NOT_FOUND({ detail: "This link leads nowhere." }) */
export { NOT_FOUND } from "./problems/catalogue.ts";
/** @example INVALID_TRANSITION({ detail: "The booking is cancelled.", advice: "Book again." }) */
export { INVALID_TRANSITION } from "./problems/catalogue.ts";
/** @example if (settings.MAINTENANCE && !isUrgent(input)) throw maintenance */
export { maintenance } from "./problems/catalogue.ts";
/** @example ACCOUNT_CLOSED({ detail: "That account is closed.", advice: "Choose an open one." }) */
export { ACCOUNT_CLOSED } from "./access/problems.ts";
/**
 * @example
 * const FULL = problemType({ code: "FULL", status: 409, title: "Full", recovery: "change", meaning })
 */
export { problemType } from "./problems/problem.ts";
/** @example finding("guests[2]", "unknown", "'guests[2]' has no account.") */
export { finding } from "./problems/problem.ts";
/** @example FULL(fromFindings(findings, "Invite fewer guests.")) */
export { fromFindings } from "./problems/problem.ts";
/** @example throw validationFailed(findings) */
export { validationFailed } from "./problems/catalogue.ts";
/**
 * @example
 * defineProblem({ …, members: { existing_id: existingId } }).with({ values: { existing_id } })
 */
export { existingId } from "./problems/catalogue.ts";
/**
 * @example
 * withFollowUp(roomTaken, async ({ write }) => ({ members: await write([joinWaitingList], place) }))
 */
export { withFollowUp } from "./operations/follow-up.ts";

// Work outside a request

/**
 * @example
 * const remind = defineTask({ id: "remind", input, run }); writes: [remind.enqueue({ id }, { at })]
 */
export { defineTask } from "./tasks/task.ts";
/** @example throw new TaskError("The card was declined", { giveUp: true }) */
export { TaskError } from "./tasks/task.ts";
/**
 * @example
 * defineHook({ route: "POST /hooks/mail", verify: ({ body, headers }) => ({ id, payload }), handler })
 */
export { defineHook } from "./hook.ts";
/**
 * @example
 * const booked = defineEvent("booking.created", Booking); writes: [booked.record(booking)]
 */
export { defineEvent } from "./events/event.ts";
/**
 * @example
 * routes: (app) => app.post("/unsubscribe", async (c) => { await commitInBackground({ route: "unsubscribe" }, handler, c.var.context); … })
 */
export { commitInBackground } from "./idempotency/background.ts";
/** @example defineSweep<{ before: string }>(drafts, (v) => lt(drafts.createdAt, v.before)) */
export { defineSweep } from "./sql/sweep.ts";
/** @example await sweep(() => pruneSome(runtime, { cutoff })) */
export { sweep } from "./sql/sweep.ts";
/** @example oldRows.limit(ROWS_PER_DELETE) */
export { ROWS_PER_DELETE } from "./sql/sweep.ts";
/**
 * @example
 * defineBackfill({ table: rooms, isPending: isNull(rooms.slug), from: { name: rooms.name }, to: { slug } })
 */
export { defineBackfill } from "./sql/backfill.ts";
/**
 * @example
 * const findNames = defineQuery(() => ({ rows: selectJson({ name: rooms.name }).from(rooms) }))
 */
export { defineQuery } from "./sql/query.ts";

// Accounts and keys

/** @example accountId: text("account_id").notNull().references(() => accounts.id) */
export { accounts } from "./access/tables.ts";
/** @example db.insert(apiKeys).values(key.row) */
export { apiKeys } from "./access/tables.ts";
/** @example const { row, secret } = newApiKey({ accountId, name, scopes, createdAt: now }) */
export { newApiKey } from "./access/new-key.ts";
/** @example db.select().from(apiKeys).where(isLiveKey(now)) */
export { isLiveKey } from "./access/grant.ts";
/** @example const parent = await readGrant(read, key.parentKeyId) */
export { readGrant } from "./access/grant.ts";
/** @example holdsScope(parent, ["bookings:write"]) // true for an admin too */
export { holdsScope } from "./access/grant.ts";
/** @example const policy = key.rateLimit ?? defaultRatePolicy(settings) */
export { defaultRatePolicy } from "./settings.ts";
/** @example ratePolicyOf(caller, settings) // { limit: 60, window_seconds: 60 } */
export { ratePolicyOf } from "./access/grant.ts";
/** @example afterCommit: (_, context) => announceKeyChange(secretHash, context) */
export { announceKeyChange } from "./access/authenticate.ts";
/** @example integer("Requests in a burst", { min: 1, max: MAX_LIMIT }) */
export { MAX_LIMIT } from "./settings.ts";
/** @example integer("Seconds", { min: 1, max: MAX_WINDOW_SECONDS }) */
export { MAX_WINDOW_SECONDS } from "./settings.ts";

// SQL for guards and plans

/**
 * @example
 * guard(selectJson({ left: rooms.places }).from(rooms).where(isShort), ({ left }) => onlyLeft(left))
 */
export { guard } from "./sql/guard.ts";
/** @example writes: [db.insert(audit).values({ route: claimed.route, keyId: claimed.apiKeyId })] */
export { claimed } from "./idempotency/statements.ts";
/** @example mustExist(rooms, eq(rooms.id, v.id), roomNotFound) */
export { mustExist } from "./sql/guard.ts";
/** @example mustNotExist(bookings, eq(bookings.day, v.day), roomTaken) */
export { mustNotExist } from "./sql/guard.ts";
/** @example refuseIf(lte(v.end, v.start), endsTooEarly) */
export { refuseIf } from "./sql/guard.ts";
/** @example result: selectJson({ id: rooms.id }).from(rooms).where(eq(rooms.id, v.id)) */
export { selectJson } from "./sql/select.ts";
/** @example entry: jsonObject({ id: rooms.id, name: rooms.name }) */
export { jsonObject } from "./sql/select.ts";
/** @example selectJson({ is_full: jsonBoolean(eq(rooms.places, 0)) }) */
export { jsonBoolean } from "./sql/select.ts";
/** @example selectJson({ id: bookings.id, room: nested(selectRoom(bookings.roomId)) }) */
export { nested } from "./sql/select.ts";
/** @example lookUp(rooms.price, eq(rooms.id, v.id)) */
export { lookUp } from "./sql/select.ts";
/** @example selectJson({ id: v.id }).from(oneRow) */
export { oneRow } from "./sql/select.ts";

// The engine's queues, for a resource that follows them

/** @example db.select().from(events).where(gt(events.seq, lastSeen)) */
export { events } from "./events/tables.ts";
/** @example memberOf("booking.created") // "booking" */
export { memberOf } from "./events/event.ts";
/** @example db.select().from(tasks).where(eq(tasks.type, remind.id)) */
export { tasks } from "./tasks/tables.ts";
/** @example followEvents: (now) => [insertTasks("index", newEvents, now)] */
export { insertTasks } from "./tasks/queue.ts";
/** @example writes: removeTask(firstInItsLane.id) */
export { removeTask } from "./tasks/queue.ts";

// Types

/** @example const isOwner = (caller: Grant, row: Row) => row.accountId === caller.accountId */
export type { Grant } from "./access/grant.ts";
/** @example function ownRooms({ caller }: OperationContext): SQL */
export type { OperationContext } from "./operations/operation.ts";
/** @example async function findRoom(id: string, { read }: HandlerContext) */
export type { HandlerContext } from "./idempotency/background.ts";
/** @example async function findRoom(id: string, read: Read) */
export type { Read } from "./sql/reader.ts";
/** @example const selectFree = (day: string): Select<Room> => db.select().from(rooms)… */
export type { Select } from "./sql/reader.ts";
/** @example const release = (id: string): Write => db.delete(holds).where(eq(holds.id, id)) */
export type { Write } from "./idempotency/statements.ts";
/**
 * @example
 * const expireHolds = ({ commit }: JobContext) => commit(({ now }) => ({ writes: [ … ] }))
 */
export type { JobContext } from "./jobs.ts";
/** @example async function unsubscribe(token: string, context: RequestContext) */
export type { RequestContext } from "./context.ts";
/** @example function pruneDrafts(runtime: Runtime): Promise<void> */
export type { Runtime } from "./context.ts";
/** @example const isSlow = (policy: RatePolicy) => policy.limit < policy.window_seconds */
export type { RatePolicy } from "./settings.ts";
/** @example const isMailOn = (env: Env) => mail.of(env).MAIL_URL !== undefined */
export type { Env } from "./env.ts";
/** @example operations: [({ scopes }: Outline) => defineRead({ … })] */
export type { Outline } from "./resource.ts";
/** @example const uploads = new Hono<HttpEnv>() */
export type { HttpEnv } from "./resource.ts";
/** @example routes(app, api: Api) { … } */
export type { Api } from "./api.ts";
/** @example function onlyLeft(places: number): Problem<"FULL"> */
export type { Problem } from "./problems/problem.ts";
/** @example async function joinWaitingList({ claim, write }: RefusedWrite) */
export type { RefusedWrite } from "./operations/follow-up.ts";
/** @example const wording: Partial<ProblemDetails> = { advice: "Book another day." } */
export type { ProblemDetails } from "./problems/problem.ts";
/** @example const findings: Finding[] = guests.map(toFinding) */
export type { Finding } from "./problems/problem.ts";
/** @example const roomExists = (id: SQL): Guard<"NOT_FOUND"> => mustExist(…) */
export type { Guard } from "./sql/guard.ts";
/** @example function bookingRules(v: Placeholders<Stay>): Guards<"ROOM_TAKEN"> */
export type { Guards } from "./sql/guard.ts";
/** @example const selectRoom = (id: SQL): JsonQuery<Room> => selectJson(…) */
export type { JsonQuery } from "./sql/select.ts";
/** @example lookAhead: (values, page: PageAhead) => page.query(db.select().from(freeDays)) */
export type { PageAhead } from "./operations/list.ts";
/** @example plan: (v: Placeholders<{ id: string }>) => … */
export type { Placeholders } from "./sql/prepared.ts";
/** A resource's `hints` for /console. @example { listRooms: { columns: ["hourly_price"] } } */
export type { ConsoleHints } from "./hints.ts";
/** One operation's part of those. */
export type { Hints } from "./hints.ts";
/** What a hint gets to write an amount with. */
export type { FormatMoney } from "./hints.ts";
/** The colour of a status. */
export type { Tone } from "./hints.ts";
