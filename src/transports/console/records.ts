// Finding records, and what to call them.
import { deburr } from "es-toolkit/string";
import type { FormatMoney, Tone } from "#core";
import type { Follow, Status } from "../../core/hints.ts";
import { unknownPath } from "../../core/problems/catalogue.ts";
import { formatMoney } from "../../pages/money.ts";
import { labelOf } from "./labels.ts";
import { type ConsoleRequest, type Data, look, may, pathInput, type Reply } from "./request.ts";
import { type Shape, shapeAt } from "./shape.ts";
import { nounOf, type Page } from "./site-map.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 30;

/** Members that serve as a title. */
export const TITLES = ["name", "title"];

export const moneyIn =
  ({ currency, locale }: ConsoleRequest, record?: Data): FormatMoney =>
  (amount) =>
    formatMoney(amount, /^[A-Z]{3}$/.exec(String(record?.currency))?.[0] ?? currency, locale);

/** The end of an id, which tells records apart. */
export const shortId = (id: unknown): string => `#${String(id).slice(-6).toUpperCase()}`;

/** The short id that someone has typed, with or without its #. A word such as "decade" is none. */
export function asShortId(typed: string): string | undefined {
  const digits = /^(?=.*[#\d])#?([0-9a-f]{6})$/i.exec(typed.trim())?.[1];
  return digits && shortId(digits);
}

const untitled = (page: Page, id: unknown): string =>
  `${labelOf(nounOf(page.operation))} ${shortId(id)}`;

export function titleOf(request: ConsoleRequest, page: Page, record: Data): string {
  const title =
    page.hints.title?.(record as never, moneyIn(request, record)) ?? record.name ?? record.title;
  if (title) return String(title);
  return page.isList || page.list ? untitled(page, record.id) : page.label;
}

export function toneOf(status: string): Tone | undefined {
  if (/failed|denied/.test(status)) return "bad";
  if (/^(pending|due)$/.test(status)) return "warn";
  return /^(active|approved|paid|done)$/.test(status) ? "good" : undefined;
}

export const hasStatus = ({ hints }: Page, { status }: Data): boolean =>
  Boolean(hints.status) || typeof status === "string";

export async function statusOf(
  request: ConsoleRequest,
  page: Page,
  record: Data,
): Promise<Status | undefined> {
  const follow = (member: string): Promise<unknown> =>
    findReferred(request, shapeAt(page.output, member), record[member]);
  const own = await page.hints.status?.(record as never, follow as Follow);
  const { status } = record;
  if (own || typeof status !== "string") return own;
  return [shapeAt(page.output, "status")?.words?.[status] ?? status, toneOf(status)];
}

/** Reads on through a list until `enough` entries match. With `nextCursor`, it stopped early. */
async function scan(
  request: ConsoleRequest,
  { operation }: Page,
  input: Data,
  matches: (record: Data) => boolean,
  enough: number,
): Promise<Reply<Data[]>> {
  const found: Data[] = [];
  let { cursor } = input;
  for (let pages = 1; ; pages++) {
    const reply = await look<Data[]>(request, operation, { ...input, cursor, limit: PAGE_SIZE });
    if (!reply.data) return reply;
    found.push(...reply.data.filter(matches));
    cursor = reply.nextCursor;
    if (!cursor || found.length >= enough || pages === MAX_PAGES) return { ...reply, data: found };
  }
}

const fold = (text: string): string => deburr(text.normalize("NFKC")).toLowerCase();

/** Entries with these words in their title: by the list's own `q`, if it has one. Or by short id. */
export function search(
  request: ConsoleRequest,
  list: Page,
  input: Data,
  words: string,
): Promise<Reply<Data[]>> {
  const number = asShortId(words);
  const isNumber = Boolean(number) && words.includes("#");
  if (!words || ("q" in list.operation.input.shape && !isNumber)) {
    return look(request, list.operation, {
      ...input,
      ...(words && { q: words }),
      limit: PAGE_SIZE,
    });
  }
  const wanted = fold(words).split(/\s+/);
  const matches = (record: Data): boolean =>
    shortId(record.id) === number ||
    wanted.every((word) => fold(titleOf(request, list, record)).includes(word));
  return scan(request, list, input, matches, isNumber ? 1 : PAGE_SIZE);
}

export const hasGet = (page: Page): boolean => page.operation.kind !== "list";

/** With no get operation, a record is sought in its list, under the filters and cursor of `from`. */
export async function findRecord(
  request: ConsoleRequest,
  page: Page,
  ids: string[],
  { from = {}, read = look }: { from?: Data; read?: typeof look } = {},
): Promise<Reply> {
  if (hasGet(page)) return read(request, page.operation, pathInput(page.operation, ids));
  const input = { ...from, ...pathInput(page.operation, ids.slice(0, -1)) };
  const isThis = ({ id }: Data): boolean => id === ids.at(-1);
  const { data, ...reply } = await scan(request, page, input, isThis, 1);
  return data?.length === 0 ? { status: 404, problem: unknownPath } : { ...reply, data: data?.[0] };
}

/** The ids with which this key can open a list that it has not come to through a record. */
export function ownIdsOf(request: ConsoleRequest, list: Page): string[] | undefined {
  const filled = list.hints.fill?.(undefined as never, request.caller) ?? {};
  const ids = list.operation.pathFields.map((field) => filled[field]);
  return may(request, list) && ids.every((id) => typeof id === "string") ? ids : undefined;
}

/** The page of the records that a field refers to, if this key can open it by an id alone. */
export function referredPage(request: ConsoleRequest, refers?: string): Page | undefined {
  const page = request.site.lists.get(refers ?? "")?.record;
  return page?.idCount === 1 && may(request, page) ? page : undefined;
}

export async function findReferred(
  request: ConsoleRequest,
  shape: Shape | undefined,
  id: unknown,
): Promise<Data | undefined> {
  const page = referredPage(request, shape?.refers);
  return page && typeof id === "string" ? (await findRecord(request, page, [id])).data : undefined;
}

export async function titleById(request: ConsoleRequest, page: Page, id: string): Promise<string> {
  const { data } = await findRecord(request, page, [id]);
  return data ? titleOf(request, page, data) : untitled(page, id);
}
