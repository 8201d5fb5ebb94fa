// One operation's form: showing it, sending it, and where the person goes next.
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import { validate } from "../../core/input/validate.ts";
import { Notice } from "../../pages/layout.tsx";
import { actionAddress, FORM_KEY, idsOfRecord, pageAddress } from "./addresses.ts";
import { Controls } from "./controls.tsx";
import {
  askedFields,
  formOf,
  INTENT,
  ORIGINAL,
  readForm,
  rowCount,
  rowsName,
  searchName,
  withDefaults,
} from "./form-values.ts";
import {
  Advice,
  applies,
  Frame,
  failedPage,
  isDestructive,
  isIrreversible,
  type Link,
  statusCode,
} from "./frame.tsx";
import { inHeading } from "./record-page.tsx";
import { findRecord, titleOf } from "./records.ts";
import { resultPage } from "./result-page.tsx";
import { keepingSecrets } from "./secrets.ts";
import type { Shape } from "./shape.ts";
import type { Action } from "./site-map.ts";
import { clearableIn, isEdit, placeErrors, readChanges } from "./submit.ts";
import { Details } from "./values.tsx";
import { call, type Data, may, pathInput, type Reply, type Visit } from "./visit.ts";
import { problemInWords, purposeOf } from "./wording.ts";

interface Form {
  visit: Visit;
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

export async function actionPage(visit: Visit, action: Action, ids: string[]): Promise<Response> {
  const { c } = visit;
  const { page, operation, hints } = action;
  const subject = page?.isList ? page.parent : page;
  const found = subject && may(visit, subject) ? await findRecord(visit, subject, ids) : undefined;
  const isPost = c.req.method === "POST";
  // A posted form goes on regardless: it may repeat the one that removed the record.
  if (subject && found?.problem && !isPost) return failedPage(visit, subject, found);

  const record = found?.data;
  const fill = (record && hints.fill?.(record as never, visit.caller)) ?? {};
  const filled = Object.keys(fill);
  const shapes = askedFields(action, ids).filter(
    ({ name }) => !filled.includes(name) && !(isEdit(action) && name === "clear"),
  );
  const backTo = record ? subject : page;
  const back = {
    label: subject && record ? titleOf(visit, subject, record) : (page?.label ?? "Home"),
    address: pageAddress(backTo, ids),
  };
  const form = {
    visit,
    action,
    ids,
    record,
    back,
    shapes,
    filled,
    formKey: c.req.query(FORM_KEY) ?? "",
  };
  if (isPost) return submit({ ...form, typed: new URLSearchParams(await c.req.text()) });

  if (!applies(visit, action, record)) {
    return c.html(
      <Frame visit={visit} page={page} title={operation.summary} back={back}>
        <Notice tone="warn">This cannot be done now. It may have been done already.</Notice>
      </Frame>,
    );
  }
  const showsRecord = record && !page?.isList && ["PATCH", "PUT"].includes(operation.method);
  const typed = showsRecord
    ? formOf(visit, shapes, record)
    : withDefaults(visit, shapes, new URLSearchParams());
  if (isEdit(action)) typed.set(ORIGINAL, String(typed));
  for (const name of filled) typed.set(name, fill[name] ?? "");
  return c.html(<FormPage {...form} typed={typed} />);
}

/** Enter in a picker's search box means Find, and never the form's own button. */
const isSearching = (typed: URLSearchParams): boolean =>
  [...typed].some(([name, value]) => !value && typed.get(searchName(name))?.trim());

async function submit(form: Form): Promise<Response> {
  const { visit, action, ids, shapes, filled, typed, formKey } = form;
  const { c } = visit;
  const [intent, list = ""] = (typed.get(INTENT) ?? "").split(" ");
  if (intent === "add") typed.set(rowsName(list), String(rowCount(typed, list) + 1));
  if (intent === "add" || intent === "find" || isSearching(typed)) {
    return c.html(<FormPage {...form} />);
  }

  const { operation, output } = (intent === "preview" && action.preview) || action;
  const read = isEdit(action)
    ? readChanges(visit, action, shapes, typed)
    : readForm(visit, shapes, typed);
  const fields = {
    ...read.fields,
    ...Object.fromEntries(filled.map((name) => [name, typed.get(name)])),
    ...pathInput(operation, ids),
  };
  if (read.errors.size > 0) {
    const { findings } = validate(operation.input, fields);
    const { errors } = placeErrors(visit, action.input, read, findings);
    return c.html(<FormPage {...form} errors={errors} notice={<Refused errors={errors} />} />, 422);
  }

  const isWrite = operation.kind === "write";
  const reply = await (isWrite
    ? keepingSecrets(
        visit,
        formKey,
        call(visit, operation, { ...fields, idempotency_key: formKey }),
      )
    : call(visit, operation, fields));
  const { problem, data = {} } = reply;
  if (!problem && isWrite) return leave(form, reply);
  if (!problem)
    return c.html(
      <FormPage {...form} answer={<Details visit={visit} shape={output} record={data} />} />,
    );

  const { errors, arePlaced } = placeErrors(visit, action.input, read, problem.details.errors);
  let notice: Child = (
    <Refused errors={errors}>
      {!arePlaced && `${problemInWords(visit, problem, action.input)} `}
      <Advice visit={visit} problem={problem} />
    </Refused>
  );
  if (reply.isUnknown) notice = UNKNOWN;
  // The only failure that takes a new key: after any other, an earlier try may yet have succeeded.
  const isUsed = problem.type.code === "IDEMPOTENCY_KEY_REUSED";
  return c.html(
    <FormPage
      {...form}
      errors={errors}
      notice={isUsed ? USED : notice}
      formKey={isUsed ? crypto.randomUUID() : formKey}
    />,
    statusCode(reply),
  );
}

/** To the record's page, unless the answer holds something that no page would show. */
function leave({ visit, action, ids, back }: Form, reply: Reply): Response | Promise<Response> {
  const { page, operation, output } = action;
  const isShown = visit.site.pages.some((each) =>
    output.members.every(({ name }) => each.output.members.some((known) => known.name === name)),
  );
  const created = operation.status === 201 && reply.data?.id ? page?.record : undefined;
  const target = created ?? page;
  if (reply.revealed || !isShown || !target || !may(visit, target)) {
    return resultPage(visit, action, reply, back);
  }
  const targetIds = created ? idsOfRecord(created, ids, reply.data?.id) : ids;
  const query = { [reply.replayed ? "repeated" : "done"]: operation.id };
  return visit.c.redirect(pageAddress(target, targetIds, query), 303);
}

const Refused: FC<PropsWithChildren<{ errors: Map<string, string> }>> = ({ errors, children }) => {
  const [first] = errors.keys();
  return (
    <Notice tone="bad">
      <strong>This try changed nothing.</strong> {children}
      {first && <a href={`#${first}`}>Check what is marked below.</a>}
    </Notice>
  );
};

const UNKNOWN = (
  <Notice tone="warn">
    <strong>It is not known whether this went through.</strong> Send it again as it stands. That is
    safe: it cannot be done twice.
  </Notice>
);

const USED = (
  <Notice tone="warn">
    <strong>This form has already been sent with other values, and that went through.</strong> Send
    it again only if you want this as well.
  </Notice>
);

const FormPage: FC<Form & Outcome> = (props) => {
  const { visit, action, ids, record, back, shapes, filled, typed, formKey } = props;
  const { errors = new Map(), notice, answer } = props;
  const { operation, page, preview, hints } = action;
  const removable = clearableIn(action).filter((name) => record?.[name] != null);
  const state = { visit, typed, errors, removable, isEdit: isEdit(action) };
  const purpose = hints.note?.((record ?? {}) as never) ?? purposeOf(operation.description);
  return (
    <Frame visit={visit} page={page} title={operation.summary} back={back}>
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
            {preview && may(visit, preview) && (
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
              visit={visit}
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
