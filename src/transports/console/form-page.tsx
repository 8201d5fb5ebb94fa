// How a form looks, fresh or after a try.
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import { Notice } from "../../pages/layout.tsx";
import { actionAddress, FORM_KEY } from "./addresses.ts";
import { isDestructive, isIrreversible } from "./buttons.tsx";
import { Controls } from "./controls.tsx";
import { Details } from "./details.tsx";
import { INTENT, ORIGINAL } from "./form-values.ts";
import { Frame, type Link } from "./frame.tsx";
import { inHeading } from "./record-page.tsx";
import { type ConsoleRequest, type Data, may } from "./request.ts";
import type { Shape } from "./shape.ts";
import type { Action } from "./site-map.ts";
import { clearableIn, isEdit } from "./submit.ts";
import { purposeOf } from "./wording.ts";

export interface Form {
  request: ConsoleRequest;
  action: Action;
  ids: string[];
  /** The record that it acts on, or within. */
  record?: Data;
  back: Link;
  shapes: Shape[];
  /** Fields that the `fill` hint supplies. They travel with the form, so a repeat is the same. */
  filled: string[];
  typed: URLSearchParams;
  formKey: string;
}

interface Outcome {
  errors?: Map<string, string>;
  notice?: Child;
  /** What a read answered. */
  answer?: Child;
}

export const Refused: FC<PropsWithChildren<{ errors: Map<string, string> }>> = ({
  errors,
  children,
}) => {
  const [first] = errors.keys();
  return (
    <Notice tone="bad">
      <strong>This try changed nothing.</strong> {children}
      {first && <a href={`#${first}`}>Check what is marked below.</a>}
    </Notice>
  );
};

export const UNKNOWN = (
  <Notice tone="warn">
    <strong>It is not known whether this went through.</strong> Send it again as it stands. That is
    safe: it cannot be done twice.
  </Notice>
);

export const USED = (
  <Notice tone="warn">
    <strong>This form has already been sent with other values, and that went through.</strong> Send
    it again only if you want this as well.
  </Notice>
);

export const FormPage: FC<Form & Outcome> = (props) => {
  const { request, action, ids, record, back, shapes, filled, typed, formKey } = props;
  const { errors = new Map(), notice, answer } = props;
  const { operation, page, preview, hints } = action;
  const removable = clearableIn(action).filter((name) => record?.[name] != null);
  const state = { request, typed, errors, removable, isEdit: isEdit(action) };
  const purpose =
    hints.note?.((record ?? {}) as never, request.caller) ?? purposeOf(operation.description);
  return (
    <Frame request={request} page={page} title={operation.summary} back={back}>
      <div class="column">
        {notice}
        {answer}
        <form
          class="card"
          method="post"
          action={actionAddress(action, ids, { [FORM_KEY]: formKey })}
        >
          {/* Enter presses a form's first button. */}
          <button type="submit" hidden />
          {[ORIGINAL, ...filled].map(
            (name) =>
              typed.has(name) && <input type="hidden" name={name} value={typed.get(name) ?? ""} />,
          )}
          {purpose && <p class="muted">{purpose}</p>}
          <Controls state={state} shapes={shapes} />
          {isIrreversible(action) && <Notice tone="warn">This cannot be undone.</Notice>}
          <div class="actions">
            <button type="submit" class={isDestructive(action) ? "danger" : "primary"}>
              {isEdit(action) ? "Save" : action.label}
            </button>
            {preview && may(request, preview) && (
              <button type="submit" name={INTENT} value="preview">
                {preview.label}
              </button>
            )}
            <a href={back.address}>Go back</a>
          </div>
        </form>
        {record && page && !page.isList && !isEdit(action) && (
          <>
            <h2>{back.label}</h2>
            <Details
              request={request}
              shape={page.output}
              record={record}
              without={inHeading(page, record)}
            />
          </>
        )}
      </div>
    </Frame>
  );
};
