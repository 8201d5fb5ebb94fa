// An id in a message becomes a link to its record.
import type { Child, FC } from "hono/jsx";
import type * as z from "zod";
import { pageAddress } from "./addresses.ts";
import { findRecord, referredPage, shortId, titleOf } from "./records.ts";
import type { Page } from "./site-map.ts";
import type { Visit } from "./visit.ts";

const ID = /\b([a-z]+_[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27})\b/;

/** Whether the page, or one of its actions, takes an id of this form. */
const takes = ({ site }: Visit, page: Page, id: string): boolean =>
  [page, ...site.actions.filter((action) => action.page === page)].some(({ operation }) => {
    const field = operation.input.shape[operation.pathFields[0] ?? ""] as z.ZodType | undefined;
    return field?.safeParse(id).success;
  });

const Mention: FC<{ visit: Visit; id: string }> = async ({ visit, id }) => {
  for (const list of visit.site.lists.keys()) {
    const page = referredPage(visit, list);
    const record = page && takes(visit, page, id) && (await findRecord(visit, page, [id])).data;
    if (!record) continue;
    const title = titleOf(visit, page, record);
    return (
      <a href={pageAddress(page, [id])}>{title.includes(shortId(id)) ? shortId(id) : title}</a>
    );
  }
  return <>{shortId(id)}</>;
};

export const withLinks = (visit: Visit, message: string): Child => (
  <>{message.split(ID).map((part, at) => (at % 2 ? <Mention visit={visit} id={part} /> : part))}</>
);
