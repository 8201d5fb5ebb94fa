// One value of an answer, as a person reads it.
import { get, truncate } from "es-toolkit/compat";
import type { Child, FC } from "hono/jsx";
import { isRecord } from "#core";
import { Badge } from "../../pages/layout.tsx";
import { pageAddress } from "./addresses.ts";
import { labelOf } from "./labels.ts";
import {
  findReferred,
  moneyIn,
  referredPage,
  shortId,
  titleById,
  titleOf,
  toneOf,
} from "./records.ts";
import type { ConsoleRequest, Data } from "./request.ts";
import type { Shape } from "./shape.ts";

interface ValueProps {
  request: ConsoleRequest;
  shape: Shape;
  value: unknown;
  /** The whole record, which may name its currency. */
  record: Data;
}

export const choiceInWords = ({ api }: ConsoleRequest, choice: string): string =>
  Object.hasOwn(api.scopes, choice) ? String(api.scopes[choice]) : labelOf(choice);

export const countryName = (code: string): string =>
  new Intl.DisplayNames("en", { type: "region" }).of(code) ?? code;

export const timeInWords = ({ locale }: ConsoleRequest, at: Date): string =>
  `${at.toLocaleString(locale, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" })} UTC`;

const Reference: FC<ValueProps> = async ({ request, shape, value }) => {
  const id = String(isRecord(value) ? value.id : value);
  const page = referredPage(request, shape.refers);
  if (!page) return <>{isRecord(value) && value.name ? value.name : shortId(id)}</>;
  const title = isRecord(value)
    ? titleOf(request, page, value)
    : await titleById(request, page, id);
  return <a href={pageAddress(page, [id])}>{title}</a>;
};

export function show(props: ValueProps): Child {
  const { request, shape, value, record } = props;
  const money = moneyIn(request, record);
  if (shape.text && value !== undefined) return shape.text(value as never, money, record as never);
  if (value == null || value === "") return undefined;
  if (shape.refers && !Array.isArray(value)) return <Reference {...props} />;

  const text = String(value);
  switch (shape.kind) {
    case "money":
      return money(Number(value));
    case "integer":
    case "number":
      return Number(value).toLocaleString(request.locale, { maximumFractionDigits: 20 });
    case "time":
      return <time datetime={text}>{timeInWords(request, new Date(text))}</time>;
    case "flag":
      return value ? "Yes" : "No";
    case "choice":
      return shape.name === "status" ? (
        <Badge tone={toneOf(text)}>{shape.words?.[text] ?? labelOf(text)}</Badge>
      ) : (
        (shape.words?.[text] ?? labelOf(text))
      );
    case "country":
      return /^[A-Z]{2}$/.test(text) ? countryName(text) : text;
    case "url":
      return /^https?:/.test(text) ? (
        <a href={text}>{truncate(text, { length: 32, omission: "…" })}</a>
      ) : (
        text
      );
    case "group":
      return <Members {...props} members={shape.members} />;
    case "list":
      return (
        <ul class="plain">
          {(value as unknown[]).map((entry) => (
            <li>
              {shape.name === "scopes"
                ? choiceInWords(request, String(entry))
                : show({ ...props, shape: shape.entry as Shape, value: entry })}
            </li>
          ))}
        </ul>
      );
    default:
      if (typeof value !== "object") return text;
      return (
        <details>
          <summary>Show the raw data</summary>
          <pre>{JSON.stringify(value, null, 2)}</pre>
        </details>
      );
  }
}

/** What the `shows` hint asks for, from the record that a member refers to. */
const Borrowed: FC<ValueProps> = async ({ request, shape, value }) => {
  const record = await findReferred(request, shape, value);
  const members = referredPage(request, shape.refers)?.output.members ?? [];
  const shown = members.filter(({ name }) => shape.shows?.includes(name));
  return <>{record && <Terms {...{ request, shape, record }} value={record} members={shown} />}</>;
};

type MembersProps = ValueProps & { members: Shape[] };

export const Members: FC<MembersProps> = (props) => (
  <dl>
    <Terms {...props} />
  </dl>
);

const Terms: FC<MembersProps> = ({ members, ...props }) => (
  <>
    {members.map((shape) => {
      const member = { ...props, shape, value: get(props.value, shape.name) };
      const shown = !shape.hidden && show(member);
      return (
        shown && (
          <>
            <dt>{shape.label}</dt>
            <dd>{shown}</dd>
            {shape.shows && <Borrowed {...member} />}
          </>
        )
      );
    })}
  </>
);
