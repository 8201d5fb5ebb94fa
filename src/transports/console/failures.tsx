// What a page says when a call fails.

import type { FC } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Problem } from "#core";
import { Notice } from "../../pages/layout.tsx";
import { SignOut } from "../../sign-in/pages.tsx";
import { HOME } from "./addresses.ts";
import { Frame } from "./frame.tsx";
import { withLinks } from "./mentions.tsx";
import type { ConsoleRequest, Reply } from "./request.ts";
import type { Page } from "./site-map.ts";
import { problemInWords } from "./wording.ts";

/** The same for a record that does not exist as for one that this key may not see. */
export const NotHere: FC<{ request: ConsoleRequest; title: string }> = ({ request, title }) => (
  <Frame request={request} title={title}>
    <div class="card">
      <p>
        Either the address is wrong, or this page is not for the key that you signed in with. If you
        were sent this link, sign out and then sign in with another key: you will come back here.
      </p>
      <SignOut keyName={request.keyName} next={new URL(request.c.req.url).pathname} />
    </div>
    <a href={HOME}>Start from the home page</a>
  </Frame>
);

export const Failure: FC<{ request: ConsoleRequest; problem: Problem }> = ({
  request,
  problem,
}) => (
  <Notice tone="bad">
    {withLinks(request, problemInWords(request, problem))}{" "}
    <Advice request={request} problem={problem} />
  </Notice>
);

/** What to do about a failure that the person did not cause. */
export const Advice: FC<{ request: ConsoleRequest; problem: Problem }> = ({
  request,
  problem: { type },
}) => (
  <>
    {type.recovery === "wait" && "Try again in a moment. "}
    {type.status >= 500 && (
      <>
        If you ask for help, quote <code>{request.c.var.context.requestId}</code>.
      </>
    )}
  </>
);

export const statusCode = ({ status }: Reply<unknown>): ContentfulStatusCode =>
  status as ContentfulStatusCode;

/** For a page whose record could not be read. */
export function failedPage(
  request: ConsoleRequest,
  page: Page,
  reply: Reply,
): Response | Promise<Response> {
  if (!reply.problem || [404, 422].includes(reply.status)) {
    return request.c.html(<NotHere request={request} title={`${page.label} not found`} />, 404);
  }
  return request.c.html(
    <Frame request={request} page={page} title="That did not work">
      <Failure request={request} problem={reply.problem} />
    </Frame>,
    statusCode(reply),
  );
}
