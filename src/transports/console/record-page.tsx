import type { FC } from "hono/jsx";
import { Notice } from "../../pages/layout.tsx";
import { pageAddress } from "./addresses.ts";
import { Buttons } from "./buttons.tsx";
import { Details } from "./details.tsx";
import { Failure, failedPage } from "./failures.tsx";
import { askedFields, readForm } from "./form-values.ts";
import { Frame, type Link } from "./frame.tsx";
import { Empty } from "./list-page.tsx";
import { findRecord, hasStatus, TITLES, titleOf } from "./records.ts";
import type { Page } from "./site-map.ts";
import { Records, Status } from "./tables.tsx";
import { call, type Data, look, may, pathInput, type Visit } from "./visit.ts";

/** The list that a record is in. Of a nested one, the record may name the parent. */
function listOf(visit: Visit, { list }: Page, ids: string[], record?: Data): Link | undefined {
  if (!list || !may(visit, list)) return undefined;
  const parentList = list.parent?.list?.operation.id;
  const member = parentList && list.output.members.find(({ refers }) => refers === parentList);
  const listIds = member && ids.length === 1 ? [record?.[member.name]] : ids.slice(0, -1);
  const known = listIds.filter((id) => typeof id === "string");
  if (known.length < list.idCount) return undefined;
  return { label: list.label, address: pageAddress(list, known) };
}

const Nested: FC<{ visit: Visit; page: Page; ids: string[]; record: Data }> = async (props) => {
  const { visit, page, ids } = props;
  const needsInput = askedFields(page, ids).some(({ required }) => required);
  const { data, problem, nextCursor } = needsInput
    ? { data: undefined, problem: undefined, nextCursor: undefined }
    : await look<Data | Data[]>(visit, page.operation, pathInput(page.operation, ids));
  return (
    <section>
      <div class="heading">
        <h2>{page.label}</h2>
        <Buttons {...props} />
      </div>
      {page.hints.about && <p class="muted">{page.hints.about}</p>}
      {problem && <Failure visit={visit} problem={problem} />}
      {Array.isArray(data) ? (
        <div class="card">
          {data.length > 0 ? (
            <Records visit={visit} list={page} ids={ids} rows={data} />
          ) : (
            <Empty list={page} />
          )}
        </div>
      ) : (
        data && <Details visit={visit} shape={page.output} record={data} />
      )}
      {(nextCursor || needsInput) && <a href={pageAddress(page, ids)}>See all: {page.label}</a>}
    </section>
  );
};

/** Members that the heading shows. */
export const inHeading = (page: Page, record: Data): string[] => [
  ...(page.hints.title ? [] : [TITLES.find((name) => record[name]) ?? ""]),
  ...(hasStatus(page, record) ? ["status"] : []),
];

export async function recordPage(visit: Visit, page: Page, ids: string[]): Promise<Response> {
  const { c, site } = visit;
  const query = new URL(c.req.url).searchParams;
  const from = readForm(visit, askedFields(page, ids), query).fields;
  const reply = await findRecord(visit, page, ids, { from, read: call });
  const record = reply.data;
  const back = listOf(visit, page, ids, record);
  if (!record) {
    // The action that led here has removed it.
    const isGone = reply.status === 404 && back && (query.has("done") || query.has("repeated"));
    return isGone ? c.redirect(`${back.address}?${query}`, 303) : failedPage(visit, page, reply);
  }

  const note = page.hints.note?.(record as never, visit.caller);
  const nested = site.pages.filter((each) => each.parent === page && may(visit, each));
  return c.html(
    <Frame
      visit={visit}
      page={page}
      title={titleOf(visit, page, record)}
      back={back}
      about={page.list ? undefined : page.hints.about}
      status={<Status visit={visit} page={page} record={record} />}
      buttons={<Buttons visit={visit} page={page} ids={ids} record={record} />}
    >
      {note && <Notice>{note}</Notice>}
      <Details
        visit={visit}
        shape={page.output}
        record={record}
        without={inHeading(page, record)}
      />
      {nested.map((each) => (
        <Nested visit={visit} page={each} ids={ids} record={record} />
      ))}
      {typeof record.id === "string" && (
        <p class="hint footnote">
          ID <code>{record.id}</code>
        </p>
      )}
    </Frame>,
  );
}
