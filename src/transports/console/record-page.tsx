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
import { type ConsoleRequest, call, type Data, look, may, pathInput } from "./request.ts";
import type { Page } from "./site-map.ts";
import { Records, Status } from "./tables.tsx";

/** The list that a record is in. Of a nested one, the record may name the parent. */
function listOf(
  request: ConsoleRequest,
  { list }: Page,
  ids: string[],
  record?: Data,
): Link | undefined {
  if (!list || !may(request, list)) return undefined;
  const parentList = list.parent?.list?.operation.id;
  const member = parentList && list.output.members.find(({ refers }) => refers === parentList);
  const listIds = member && ids.length === 1 ? [record?.[member.name]] : ids.slice(0, -1);
  const known = listIds.filter((id) => typeof id === "string");
  if (known.length < list.idCount) return undefined;
  return { label: list.label, address: pageAddress(list, known) };
}

const Nested: FC<{ request: ConsoleRequest; page: Page; ids: string[]; record: Data }> = async (
  props,
) => {
  const { request, page, ids } = props;
  const needsInput = askedFields(page, ids).some(({ required }) => required);
  const { data, problem, nextCursor } = needsInput
    ? { data: undefined, problem: undefined, nextCursor: undefined }
    : await look<Data | Data[]>(request, page.operation, pathInput(page.operation, ids));
  return (
    <section>
      <div class="heading">
        <h2>{page.label}</h2>
        <Buttons {...props} />
      </div>
      {page.hints.about && <p class="muted">{page.hints.about}</p>}
      {problem && <Failure request={request} problem={problem} />}
      {Array.isArray(data) ? (
        <div class="card">
          {data.length > 0 ? (
            <Records request={request} list={page} ids={ids} rows={data} />
          ) : (
            <Empty list={page} />
          )}
        </div>
      ) : (
        data && <Details request={request} shape={page.output} record={data} />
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

export async function recordPage(
  request: ConsoleRequest,
  page: Page,
  ids: string[],
): Promise<Response> {
  const { c, site } = request;
  const query = new URL(c.req.url).searchParams;
  const from = readForm(request, askedFields(page, ids), query).fields;
  const reply = await findRecord(request, page, ids, { from, read: call });
  const record = reply.data;
  const back = listOf(request, page, ids, record);
  if (!record) {
    // The action that led here has removed it.
    const isGone = reply.status === 404 && back && (query.has("done") || query.has("repeated"));
    return isGone ? c.redirect(`${back.address}?${query}`, 303) : failedPage(request, page, reply);
  }

  const note = page.hints.note?.(record as never, request.caller);
  const nested = site.pages.filter((each) => each.parent === page && may(request, each));
  return c.html(
    <Frame
      request={request}
      page={page}
      title={titleOf(request, page, record)}
      back={back}
      about={page.list ? undefined : page.hints.about}
      status={<Status request={request} page={page} record={record} />}
      buttons={<Buttons request={request} page={page} ids={ids} record={record} />}
    >
      {note && <Notice>{note}</Notice>}
      <Details
        request={request}
        shape={page.output}
        record={record}
        without={inHeading(page, record)}
      />
      {nested.map((each) => (
        <Nested request={request} page={each} ids={ids} record={record} />
      ))}
      {typeof record.id === "string" && (
        <p class="hint footnote">
          ID <code>{record.id}</code>
        </p>
      )}
    </Frame>,
  );
}
