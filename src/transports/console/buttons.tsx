// The actions that a page offers.
import type { FC } from "hono/jsx";
import { ownFieldNames } from "../../core/operations/operation.ts";
import { actionAddress, FORM_KEY } from "./addresses.ts";
import { askedFields } from "./form-values.ts";
import { type ConsoleRequest, type Data, may } from "./request.ts";
import type { Action, Page } from "./site-map.ts";

export const applies = (request: ConsoleRequest, { hints }: Action, record?: Data): boolean =>
  !record || (hints.when?.(record as never, request.caller) ?? true);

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
  request: ConsoleRequest;
  page?: Page;
  ids?: string[];
  /** The page's record, or the one that its list is nested in. */
  record?: Data;
}

export const Buttons: FC<ButtonsProps> = ({ request, page, ids = [], record }) => {
  const actions = request.site.actions
    .filter((each) => each.page === page && may(request, each) && applies(request, each, record))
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
