// One operation's form: showing it, sending it, and where the person goes next.

import type { Child } from "hono/jsx";
import { validate } from "../../core/input/validate.ts";
import { Notice } from "../../pages/layout.tsx";
import { FORM_KEY, idsOfRecord, pageAddress } from "./addresses.ts";
import { applies } from "./buttons.tsx";
import { Details } from "./details.tsx";
import { Advice, failedPage, statusCode } from "./failures.tsx";
import { type Form, FormPage, Refused, UNKNOWN, USED } from "./form-page.tsx";
import {
  askedFields,
  formOf,
  hasNewSearch,
  INTENT,
  ORIGINAL,
  readForm,
  rowCount,
  rowsName,
  withDefaults,
} from "./form-values.ts";
import { Frame } from "./frame.tsx";
import { withLinks } from "./mentions.tsx";
import { findRecord, titleOf } from "./records.ts";
import { resultPage } from "./result-page.tsx";
import { keepingSecrets } from "./secrets.ts";
import type { Action } from "./site-map.ts";
import { isEdit, placeErrors, readChanges } from "./submit.ts";
import { call, may, pathInput, type Reply, type Visit } from "./visit.ts";
import { problemInWords } from "./wording.ts";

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

async function submit(form: Form): Promise<Response> {
  const { visit, action, ids, shapes, filled, typed, formKey } = form;
  const { c } = visit;
  const [intent, list = ""] = (typed.get(INTENT) ?? "").split(" ");
  if (intent === "add") typed.set(rowsName(list), String(rowCount(typed, list) + 1));
  // Enter in a picker's search box means Find, and never the form's own button.
  const isSearching = [...typed.keys()].some((name) => hasNewSearch(typed, name));
  if (intent === "add" || intent === "find" || isSearching) {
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
      {!arePlaced && withLinks(visit, `${problemInWords(visit, problem, action.input)} `)}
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
