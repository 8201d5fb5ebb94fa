import type { Child } from "hono/jsx";
import { holdsScope } from "#core";
import type { Waiting } from "../../core/hints.ts";
import { actionAddress, pageAddress } from "./addresses.ts";
import { Buttons } from "./buttons.tsx";
import { Details } from "./details.tsx";
import { Failure } from "./failures.tsx";
import { Frame, menuOf } from "./frame.tsx";
import { type ConsoleRequest, type Data, look, may, pathInput } from "./request.ts";
import type { Page } from "./site-map.ts";
import { Records } from "./tables.tsx";

const ROWS_SHOWN = 5;

/** One thing that waits for this key, or nothing. */
async function sectionFor(
  request: ConsoleRequest,
  page: Page,
  ids: string[],
  waiting: Waiting,
): Promise<Child> {
  const { title, filter, scope, when = () => true } = waiting;
  if (scope && !holdsScope(request.caller, [scope])) return undefined;
  const input = { ...filter, ...pathInput(page.operation, ids) };
  const { data, problem, nextCursor } = await look<Data | Data[]>(request, page.operation, input);
  const rows = [data ?? []].flat().filter((row) => when(row as never));
  if (!problem && rows.length === 0) return undefined;

  return (
    <section>
      <div class="heading">
        <div class="title">
          <h2>{title}</h2>
          {page.isList && data && (
            <span class="badge">{`${rows.length}${nextCursor ? "+" : ""}`}</span>
          )}
        </div>
        <a href={pageAddress(page, ids, filter)}>
          {page.isList ? "See all" : "Open"}
          <span class="visually-hidden">: {title}</span>
        </a>
      </div>
      {problem ? (
        <Failure request={request} problem={problem} />
      ) : page.isList ? (
        <div class="card">
          <Records
            request={request}
            list={page}
            ids={ids}
            rows={rows.slice(0, ROWS_SHOWN)}
            from={filter}
          />
        </div>
      ) : (
        <Details request={request} shape={page.output} record={data as Data} />
      )}
    </section>
  );
}

export async function homePage(request: ConsoleRequest): Promise<Response> {
  const menu = menuOf(request);
  const sections = await Promise.all(
    menu.flatMap(({ page, ids }) =>
      (page.hints.waiting ?? []).map((waiting) => sectionFor(request, page, ids, waiting)),
    ),
  );
  const shortcuts = menu.flatMap(({ page, ids }) =>
    request.site.actions
      .filter((action) => action.page === page && page.isList && may(request, action))
      .map((action) => (
        <a class="button" href={actionAddress(action, ids)}>
          {action.label}
        </a>
      )),
  );
  return request.c.html(
    <Frame request={request} title="Waiting for you" buttons={<Buttons request={request} />}>
      {sections.some(Boolean) ? sections : <p class="card empty">Nothing is stuck or waiting.</p>}
      {shortcuts.length > 0 && (
        <>
          <h2>Start something</h2>
          <div class="actions">{shortcuts}</div>
        </>
      )}
    </Frame>,
  );
}
