import type { Child } from "hono/jsx";
import { holdsScope } from "#core";
import type { Waiting } from "../../core/hints.ts";
import { actionAddress, pageAddress } from "./addresses.ts";
import { Buttons } from "./buttons.tsx";
import { Details } from "./details.tsx";
import { Failure } from "./failures.tsx";
import { Frame, menuOf } from "./frame.tsx";
import type { Page } from "./site-map.ts";
import { Records } from "./tables.tsx";
import { type Data, look, may, pathInput, type Visit } from "./visit.ts";

const ROWS_SHOWN = 5;

/** One thing that waits for this key, or nothing. */
async function sectionFor(
  visit: Visit,
  page: Page,
  ids: string[],
  waiting: Waiting,
): Promise<Child> {
  const { title, filter, scope, when = () => true } = waiting;
  if (scope && !holdsScope(visit.caller, [scope])) return undefined;
  const input = { ...filter, ...pathInput(page.operation, ids) };
  const { data, problem, nextCursor } = await look<Data | Data[]>(visit, page.operation, input);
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
        <Failure visit={visit} problem={problem} />
      ) : page.isList ? (
        <div class="card">
          <Records
            visit={visit}
            list={page}
            ids={ids}
            rows={rows.slice(0, ROWS_SHOWN)}
            from={filter}
          />
        </div>
      ) : (
        <Details visit={visit} shape={page.output} record={data as Data} />
      )}
    </section>
  );
}

export async function homePage(visit: Visit): Promise<Response> {
  const menu = menuOf(visit);
  const sections = await Promise.all(
    menu.flatMap(({ page, ids }) =>
      (page.hints.waiting ?? []).map((waiting) => sectionFor(visit, page, ids, waiting)),
    ),
  );
  const shortcuts = menu.flatMap(({ page, ids }) =>
    visit.site.actions
      .filter((action) => action.page === page && page.isList && may(visit, action))
      .map((action) => (
        <a class="button" href={actionAddress(action, ids)}>
          {action.label}
        </a>
      )),
  );
  return visit.c.html(
    <Frame visit={visit} title="Waiting for you" buttons={<Buttons visit={visit} />}>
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
