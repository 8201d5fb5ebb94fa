// An id in a message becomes a link to its record.
import type { Child, FC } from "hono/jsx";
import type * as z from "zod";
import { pageAddress } from "./addresses.ts";
import { findRecord, referredPage, shortId, titleOf } from "./records.ts";
import type { ConsoleRequest } from "./request.ts";
import type { Page } from "./site-map.ts";

const ID = /\b([a-z]+_[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27})\b/;

/** Whether the page, or one of its actions, takes an id of this form. */
const takes = ({ site }: ConsoleRequest, page: Page, id: string): boolean =>
  [page, ...site.actions.filter((action) => action.page === page)].some(({ operation }) => {
    const field = operation.input.shape[operation.pathFields[0] ?? ""] as z.ZodType | undefined;
    return field?.safeParse(id).success;
  });

const Mention: FC<{ request: ConsoleRequest; id: string }> = async ({ request, id }) => {
  for (const list of request.site.lists.keys()) {
    const page = referredPage(request, list);
    const record = page && takes(request, page, id) && (await findRecord(request, page, [id])).data;
    if (!record) continue;
    const title = titleOf(request, page, record);
    return (
      <a href={pageAddress(page, [id])}>{title.includes(shortId(id)) ? shortId(id) : title}</a>
    );
  }
  return <>{shortId(id)}</>;
};

export const withLinks = (request: ConsoleRequest, message: string): Child => (
  <>
    {message.split(ID).map((part, at) => (at % 2 ? <Mention request={request} id={part} /> : part))}
  </>
);
