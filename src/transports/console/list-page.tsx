import { omit } from "es-toolkit/object";
import type { FC } from "hono/jsx";
import { pageAddress } from "./addresses.ts";
import { Buttons } from "./buttons.tsx";
import { Controls, type FormState } from "./controls.tsx";
import { Failure, failedPage, statusCode } from "./failures.tsx";
import { askedFields, readForm, withDefaults } from "./form-values.ts";
import { Frame } from "./frame.tsx";
import { asShortId, findRecord, search, shortId, titleOf } from "./records.ts";
import { type ConsoleRequest, call, type Data, may, pathInput, type Reply } from "./request.ts";
import type { Shape } from "./shape.ts";
import type { Page } from "./site-map.ts";
import { placeErrors } from "./submit.ts";
import { Records } from "./tables.tsx";
import { inSentence } from "./wording.ts";

/** The console's own search, by title or short id. */
const FIND = "find";

function filtersOf(request: ConsoleRequest, list: Page, ids: string[]): Shape[] {
  return askedFields(list, ids).filter(({ name, refers, required }) => {
    const source = request.site.lists.get(refers ?? "");
    return name !== "limit" && name !== "cursor" && (required || !source || may(request, source));
  });
}

export const Empty: FC<{ list: Page; isFiltered?: boolean }> = ({ list, isFiltered }) => (
  <p class="empty">
    No {inSentence(list.label)} {isFiltered ? "match" : "here yet"}.
  </p>
);

export async function listPage(
  request: ConsoleRequest,
  list: Page,
  ids: string[],
): Promise<Response> {
  const { c } = request;
  const parent =
    list.parent && may(request, list.parent)
      ? await findRecord(request, list.parent, ids)
      : undefined;
  if (list.parent && parent?.problem) return failedPage(request, list.parent, parent);

  const { searchParams } = new URL(c.req.url);
  const query = omit(Object.fromEntries(searchParams), ["done", "repeated"]);
  const { cursor, [FIND]: words = "" } = query;
  const filters = filtersOf(request, list, ids);
  const typed = withDefaults(request, filters, searchParams);
  const form = readForm(request, filters, typed);
  const input = { ...form.fields, ...pathInput(list.operation, ids), cursor };

  let reply: Reply<Data[]> = { status: 422 };
  if (form.errors.size === 0) {
    reply = await (words
      ? search(request, list, input, words)
      : call<Data[]>(request, list.operation, input));
  }
  const { data: rows, problem, nextCursor } = reply;
  // A filter that finds nothing by a short id was meant as a search for that record.
  const [number] = filters.flatMap(({ name }) => asShortId(typed.get(name) ?? "") ?? []);
  if (number && !rows?.length && reply.status < 429 && !nextCursor) {
    return c.redirect(pageAddress(list, ids, { [FIND]: number }), 303);
  }

  const { errors } = placeErrors(request, list.input, form, problem?.details.errors);
  const state: FormState = { request, typed, errors, isFilter: true };
  const firstPage = omit(query, ["cursor"]);
  const isFiltered = Object.values(firstPage).some(Boolean);
  const hasOwnSearch = filters.some(({ name }) => name === "q");
  const isNumbered = rows?.some((row) => titleOf(request, list, row).includes(shortId(row.id)));
  const hasSearch = Boolean(words || (!hasOwnSearch && (cursor || nextCursor || isNumbered)));

  return c.html(
    <Frame
      request={request}
      page={list}
      title={list.label}
      about={list.hints.about}
      back={
        list.parent &&
        parent?.data && {
          label: titleOf(request, list.parent, parent.data),
          address: pageAddress(list.parent, ids),
        }
      }
      buttons={<Buttons request={request} page={list} ids={ids} record={parent?.data} />}
    >
      {(filters.length > 0 || hasSearch) && (
        <form class="filters" action={pageAddress(list, ids)} aria-label="Filters">
          {hasSearch && (
            <div class="field">
              <label for={FIND}>{hasOwnSearch ? "Number" : "Search"}</label>
              <input id={FIND} name={FIND} type="search" value={words} />
            </div>
          )}
          <Controls state={state} shapes={filters} />
          <div class="actions">
            <button type="submit">Filter</button>
            {isFiltered && <a href={pageAddress(list, ids)}>Clear</a>}
          </div>
        </form>
      )}
      {problem && errors.size === 0 && <Failure request={request} problem={problem} />}
      {rows && (
        <div class="card">
          {rows.length > 0 ? (
            <Records request={request} list={list} ids={ids} rows={rows} from={query} />
          ) : (
            <Empty list={list} isFiltered={isFiltered || filters.some(({ initial }) => initial)} />
          )}
        </div>
      )}
      <div class="actions paging">
        {cursor && (
          <a class="button" href={pageAddress(list, ids, firstPage)}>
            First page
          </a>
        )}
        {nextCursor && (
          <a
            class="button"
            rel="next"
            href={pageAddress(list, ids, { ...query, cursor: nextCursor })}
          >
            {words ? "Search further" : "Next page"}
          </a>
        )}
      </div>
    </Frame>,
    statusCode(reply),
  );
}
