// What is around every page: the navigation, the heading and the buttons beside it.
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Problem } from "#core";
import { ownFieldNames } from "../../core/operations/operation.ts";
import { Layout, Notice } from "../../pages/layout.tsx";
import { SignOut } from "../../sign-in/pages.tsx";
import { actionAddress, FORM_KEY, HOME, pageAddress } from "./addresses.ts";
import { askedFields } from "./form-values.ts";
import { ownIdsOf } from "./records.ts";
import type { Action, Page } from "./site-map.ts";
import { type Data, may, type Reply, type Visit } from "./visit.ts";
import { problemInWords } from "./wording.ts";

export interface Link {
  label: string;
  address: string;
}

/** Later resources build on earlier ones, so they are the daily work, and come first. */
export function menuOf(visit: Visit): (Link & { page: Page; ids: string[] })[] {
  const { resources } = visit.api;
  const rank = ({ operation, isList }: Page): number => {
    const at = resources.findIndex(({ operations }) => operations?.includes(operation));
    const isSystem = at < 0 || at === resources.length - 1;
    if (!isList) return operation.scopes.length > 0 ? 1 : 2;
    return isSystem ? 0 : -1 - at;
  };
  return visit.site.pages
    .filter(({ list, parent }) => !list && !(parent?.list && may(visit, parent.list)))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((page) => {
      const ids = ownIdsOf(visit, page);
      return ids ? { page, ids, label: page.label, address: pageAddress(page, ids) } : [];
    });
}

const Menu: FC<{ visit: Visit; page?: Page }> = ({ visit, page }) => {
  const menu = menuOf(visit);
  let section = page;
  while (section && !menu.some((entry) => entry.page === section)) {
    section = section.list ?? section.parent;
  }
  return (
    <>
      <a href={HOME} aria-current={visit.c.req.path === HOME ? "page" : undefined}>
        Home
      </a>
      {menu.map((entry) => (
        <a href={entry.address} aria-current={entry.page === section ? "page" : undefined}>
          {entry.label}
        </a>
      ))}
      <SignOut keyName={visit.keyName} next={HOME} />
    </>
  );
};

/** Says what the form that led here has done. */
const Done: FC<{ visit: Visit }> = ({ visit: { c, site } }) => {
  const { done, repeated } = c.req.query();
  const action = site.actions.find(({ operation }) => operation.id === (done ?? repeated));
  if (!action) return null;
  return (
    <Notice tone="good">
      <strong>Done:</strong> {action.operation.summary}.
      {repeated && " The same form came twice, and counted once."}
    </Notice>
  );
};

interface FrameProps {
  visit: Visit;
  title: string;
  page?: Page;
  back?: Link;
  status?: Child;
  buttons?: Child;
}

export const Frame: FC<PropsWithChildren<FrameProps>> = (props) => {
  const { visit, title, page, back, status, buttons, children } = props;
  const heading = (
    <div class="heading">
      {back && (
        <a class="back" href={back.address}>
          {back.label}
        </a>
      )}
      <div class="title">
        <h1>{title}</h1>
        {status}
      </div>
      {buttons}
    </div>
  );
  return (
    <Layout
      site={visit.api.title}
      title={title}
      nav={<Menu visit={visit} page={page} />}
      heading={heading}
    >
      <Done visit={visit} />
      {children}
      <p class="hint footnote zone">Times are in {visit.timeZone.replaceAll("_", " ")}.</p>
    </Layout>
  );
};

export const NotHere: FC<{ visit: Visit; title: string }> = ({ visit, title }) => (
  <Frame visit={visit} title={title}>
    <p class="card empty">
      Check the address, sign in with another key, or <a href={HOME}>start from the home page</a>.
    </p>
  </Frame>
);

export const Failure: FC<{ visit: Visit; problem: Problem }> = ({ visit, problem }) => (
  <Notice tone="bad">
    {problemInWords(visit, problem)} <Advice visit={visit} problem={problem} />
  </Notice>
);

/** What to do about a failure that the person did not cause. */
export const Advice: FC<{ visit: Visit; problem: Problem }> = ({ visit, problem: { type } }) => (
  <>
    {type.recovery === "wait" && "Try again in a moment. "}
    {type.status >= 500 && (
      <>
        If you ask for help, quote <code>{visit.c.var.context.requestId}</code>.
      </>
    )}
  </>
);

export const statusCode = ({ status }: Reply<unknown>): ContentfulStatusCode =>
  status as ContentfulStatusCode;

/** For a page whose record could not be read. */
export function failedPage(visit: Visit, page: Page, reply: Reply): Response | Promise<Response> {
  if (!reply.problem || [404, 422].includes(reply.status)) {
    return visit.c.html(<NotHere visit={visit} title={`${page.label} not found`} />, 404);
  }
  return visit.c.html(
    <Frame visit={visit} page={page} title="That did not work">
      <Failure visit={visit} problem={reply.problem} />
    </Frame>,
    statusCode(reply),
  );
}

export const applies = (visit: Visit, { hints }: Action, record?: Data): boolean =>
  !record || (hints.when?.(record as never, visit.caller) ?? true);

export const isIrreversible = ({ operation }: Action): boolean =>
  operation.consequence === "irreversible" || operation.method === "DELETE";

/** It cannot be undone and adds nothing, as a cancellation does. */
export const isDestructive = (action: Action): boolean =>
  isIrreversible(action) && (ownFieldNames(action.operation).length === 0 || !!action.hints.fill);

/** One click does what asks nothing and risks nothing. Anything else opens its form. */
function isDirect(action: Action, ids: string[]): boolean {
  const { operation, hints } = action;
  const isSafe = hints.direct || !(operation.consequence || isIrreversible(action));
  return operation.kind === "write" && isSafe && askedFields(action, ids).length === 0;
}

interface ButtonsProps {
  visit: Visit;
  page?: Page;
  ids?: string[];
  /** The page's record, or the one that its list is nested in. */
  record?: Data;
}

export const Buttons: FC<ButtonsProps> = ({ visit, page, ids = [], record }) => {
  const actions = visit.site.actions
    .filter((each) => each.page === page && may(visit, each) && applies(visit, each, record))
    .sort((a, b) => Number(isDestructive(a)) - Number(isDestructive(b)));
  return (
    <div class="actions">
      {actions.map((action, at) => {
        const look = at === 0 && !isDestructive(action) ? "button primary" : "button";
        return isDirect(action, ids) ? (
          <form
            method="post"
            action={actionAddress(action, ids, { [FORM_KEY]: crypto.randomUUID() })}
          >
            <button type="submit" class={look}>
              {action.label}
            </button>
          </form>
        ) : (
          <a class={look} href={actionAddress(action, ids)}>
            {action.label}
          </a>
        );
      })}
    </div>
  );
};
