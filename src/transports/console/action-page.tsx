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
import { type ConsoleRequest, call, may, pathInput, type Reply } from "./request.ts";
import { resultPage } from "./result-page.tsx";
import { keepingSecrets } from "./secrets.ts";
import type { Action } from "./site-map.ts";
import { isEdit, placeErrors, readChanges } from "./submit.ts";
import { problemInWords } from "./wording.ts";

export async function actionPage(
  request: ConsoleRequest,
  action: Action,
  ids: string[],
): Promise<Response> {
  const { c } = request;
  const { page, operation, hints } = action;
  const subject = page?.isList ? page.parent : page;
  const found =
    subject && may(request, subject) ? await findRecord(request, subject, ids) : undefined;
  const isPost = c.req.method === "POST";
  // A posted form goes on regardless: it may repeat the one that removed the record.
  if (subject && found?.problem && !isPost) return failedPage(request, subject, found);

  const record = found?.data;
  const fill = (record && hints.fill?.(record as never, request.caller)) ?? {};
  const filled = Object.keys(fill);
  const shapes = askedFields(action, ids).filter(
    ({ name }) => !filled.includes(name) && !(isEdit(action) && name === "clear"),
  );
  const backTo = record ? subject : page;
  const back = {
    label: subject && record ? titleOf(request, subject, record) : (page?.label ?? "Home"),
    address: pageAddress(backTo, ids),
  };
  const form = {
    request,
    action,
    ids,
    record,
    back,
    shapes,
    filled,
    formKey: c.req.query(FORM_KEY) ?? "",
  };
  if (isPost) return submit({ ...form, typed: new URLSearchParams(await c.req.text()) });

  if (!applies(request, action, record)) {
    return c.html(
      <Frame request={request} page={page} title={operation.summary} back={back}>
        <Notice tone="warn">This cannot be done now. It may have been done already.</Notice>
      </Frame>,
    );
  }
  const showsRecord = record && !page?.isList && ["PATCH", "PUT"].includes(operation.method);
  const typed = showsRecord
    ? formOf(request, shapes, record)
    : withDefaults(request, shapes, new URLSearchParams());
  if (isEdit(action)) typed.set(ORIGINAL, String(typed));
  for (const name of filled) typed.set(name, fill[name] ?? "");
  return c.html(<FormPage {...form} typed={typed} />);
}

async function submit(form: Form): Promise<Response> {
  const { request, action, ids, shapes, filled, typed, formKey } = form;
  const { c } = request;
  const [intent, list = ""] = (typed.get(INTENT) ?? "").split(" ");
  if (intent === "add") typed.set(rowsName(list), String(rowCount(typed, list) + 1));
  // Enter in a picker's search box means Find, and never the form's own button.
  const isSearching = [...typed.keys()].some((name) => hasNewSearch(typed, name));
  if (intent === "add" || intent === "find" || isSearching) {
    return c.html(<FormPage {...form} />);
  }

  const { operation, output } = (intent === "preview" && action.preview) || action;
  const read = isEdit(action)
    ? readChanges(request, action, shapes, typed)
    : readForm(request, shapes, typed);
  const fields = {
    ...read.fields,
    ...Object.fromEntries(filled.map((name) => [name, typed.get(name)])),
    ...pathInput(operation, ids),
  };
  if (read.errors.size > 0) {
    const { findings } = validate(operation.input, fields);
    const { errors } = placeErrors(request, action.input, read, findings);
    return c.html(<FormPage {...form} errors={errors} notice={<Refused errors={errors} />} />, 422);
  }

  const isWrite = operation.kind === "write";
  const reply = await (isWrite
    ? keepingSecrets(
        request,
        formKey,
        call(request, operation, { ...fields, idempotency_key: formKey }),
      )
    : call(request, operation, fields));
  const { problem, data = {} } = reply;
  if (!problem && isWrite) return leave(form, reply);
  if (!problem)
    return c.html(
      <FormPage {...form} answer={<Details request={request} shape={output} record={data} />} />,
    );

  const { errors, arePlaced } = placeErrors(request, action.input, read, problem.details.errors);
  let notice: Child = (
    <Refused errors={errors}>
      {!arePlaced && withLinks(request, `${problemInWords(request, problem, action.input)} `)}
      <Advice request={request} problem={problem} />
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
function leave({ request, action, ids, back }: Form, reply: Reply): Response | Promise<Response> {
  const { page, operation, output } = action;
  const isShown = request.site.pages.some((each) =>
    output.members.every(({ name }) => each.output.members.some((known) => known.name === name)),
  );
  const created = operation.status === 201 && reply.data?.id ? page?.record : undefined;
  const target = created ?? page;
  if (reply.revealed || !isShown || !target || !may(request, target)) {
    return resultPage(request, action, reply, back);
  }
  const targetIds = created ? idsOfRecord(created, ids, reply.data?.id) : ids;
  const query = { [reply.replayed ? "repeated" : "done"]: operation.id };
  return request.c.redirect(pageAddress(target, targetIds, query), 303);
}
