// Shows what the API answered: one value, one record, or a table of records.
import { get, isEmpty } from "es-toolkit/compat";
import type { Child, FC } from "hono/jsx";
import { isRecord } from "#core";
import { Badge } from "../../pages/layout.tsx";
import { idsOfRecord, pageAddress } from "./addresses.ts";
import { labelOf } from "./labels.ts";
import {
  hasGet,
  moneyIn,
  referredPage,
  shortId,
  statusOf,
  TITLES,
  titleById,
  titleOf,
  toneOf,
} from "./records.ts";
import { isNumeric, type Shape, shapeAt } from "./shape.ts";
import type { Page } from "./site-map.ts";
import { type Data, may, type Visit } from "./visit.ts";

const MAX_COLUMNS = 5;

interface ValueProps {
  visit: Visit;
  shape: Shape;
  value: unknown;
  /** The whole record, which may name its currency. */
  record: Data;
}

export const choiceInWords = ({ api }: Visit, choice: string): string =>
  Object.hasOwn(api.scopes, choice) ? String(api.scopes[choice]) : labelOf(choice);

export const countryName = (code: string): string =>
  new Intl.DisplayNames("en", { type: "region" }).of(code) ?? code;

const Time: FC<{ visit: Visit; at: string }> = ({ visit: { locale, timeZone }, at }) => (
  <time datetime={at}>
    {new Date(at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short", timeZone })}
  </time>
);

const Reference: FC<ValueProps> = async ({ visit, shape, value }) => {
  const id = String(isRecord(value) ? value.id : value);
  const page = referredPage(visit, shape.refers);
  if (!page) return <>{isRecord(value) && value.name ? value.name : shortId(id)}</>;
  const title = isRecord(value) ? titleOf(visit, page, value) : await titleById(visit, page, id);
  return <a href={pageAddress(page, [id])}>{title}</a>;
};

function show(props: ValueProps): Child {
  const { visit, shape, value, record } = props;
  const money = moneyIn(visit, record);
  if (shape.text && value !== undefined) return shape.text(value as never, money);
  if (value == null || value === "") return undefined;
  if (shape.refers && !Array.isArray(value)) return <Reference {...props} />;

  const text = String(value);
  switch (shape.kind) {
    case "money":
      return money(Number(value));
    case "integer":
    case "number":
      return Number(value).toLocaleString(visit.locale, { maximumFractionDigits: 20 });
    case "time":
      return <Time visit={visit} at={text} />;
    case "flag":
      return value ? "Yes" : "No";
    case "choice":
      return shape.name === "status" ? (
        <Badge tone={toneOf(text)}>{labelOf(text)}</Badge>
      ) : (
        labelOf(text)
      );
    case "country":
      return /^[A-Z]{2}$/.test(text) ? countryName(text) : text;
    case "url":
      return /^https?:/.test(text) ? <a href={text}>{text}</a> : text;
    case "group":
      return <Members {...props} members={shape.members} />;
    case "list":
      return (
        <ul class="plain">
          {(value as unknown[]).map((entry) => (
            <li>
              {shape.name === "scopes"
                ? choiceInWords(visit, String(entry))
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

const Members: FC<ValueProps & { members: Shape[] }> = ({ members, ...props }) => (
  <dl>
    {members.map((shape) => {
      const shown = !shape.hidden && show({ ...props, shape, value: get(props.value, shape.name) });
      return (
        shown && (
          <>
            <dt>{shape.label}</dt>
            <dd>{shown}</dd>
          </>
        )
      );
    })}
  </dl>
);

interface Column {
  label: string;
  isNumeric?: boolean;
  cell(row: Data): Child;
}

/** Leaves out a column that is empty. On a phone, each row becomes a block. */
const Table: FC<{ label: string; columns: Column[]; rows: Data[] }> = ({
  label,
  columns,
  rows,
}) => {
  const filled = columns
    .map((column) => ({ ...column, cells: rows.map(column.cell) }))
    .filter(({ cells }) => cells.some(Boolean));
  return (
    <table class="records" aria-label={label}>
      <thead>
        <tr>
          {filled.map((column) => (
            <th scope="col" class={column.isNumeric ? "number" : undefined}>
              {column.label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((_, at) => (
          <tr>
            {filled.map(({ label, isNumeric, cells }) => (
              <td data-label={label} class={isNumeric ? "number" : undefined}>
                {cells[at]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
};

const columnOf = (visit: Visit, shape: Shape, path: string, record?: Data): Column => ({
  label: shape.label,
  isNumeric: isNumeric(shape),
  cell: (row) => show({ visit, shape, value: get(row, path), record: record ?? row }),
});

const isTable = (shape: Shape): boolean => shape.entry?.kind === "group";
const isSection = (shape: Shape): boolean =>
  isTable(shape) || (shape.kind === "group" && !shape.refers && !shape.text);

export function columnNamesOf({ hints, output }: Page): string[] {
  const saidElsewhere = [...TITLES, "id", "status", "currency", "updated_at"];
  const plain = output.members.filter(
    (shape) => !shape.hidden && !isSection(shape) && !saidElsewhere.includes(shape.name),
  );
  return hints.columns ?? plain.slice(0, MAX_COLUMNS).map(({ name }) => name);
}

export const Status: FC<{ page: Page; record: Data }> = ({ page, record }) => {
  const [word, tone] = statusOf(page, record) ?? [];
  return word ? <Badge tone={tone}>{labelOf(word)}</Badge> : null;
};

interface RecordsProps {
  visit: Visit;
  list: Page;
  ids: string[];
  rows: Data[];
  /** The list's filters and cursor, by which a record with no get operation is found again. */
  from?: Record<string, string>;
}

export const Records: FC<RecordsProps> = ({ visit, list, ids, rows, from }) => {
  const page = list.record as Page;
  const title = (row: Data): Child => {
    const address = pageAddress(page, idsOfRecord(page, ids, row.id), hasGet(page) ? {} : from);
    const text = titleOf(visit, list, row);
    return row.id && may(visit, page) ? <a href={address}>{text}</a> : text;
  };
  const members = columnNamesOf(list).flatMap((path) => {
    const shape = shapeAt(list.output, path);
    // A key that cannot list them has only its own, the same in every row.
    const source = visit.site.lists.get(shape?.refers ?? "");
    return shape && (!source || may(visit, source)) ? columnOf(visit, shape, path) : [];
  });
  const columns: Column[] = [
    { label: page.label, cell: title },
    { label: "Status", cell: (row) => statusOf(list, row) && <Status page={list} record={row} /> },
    ...members,
  ];
  return <Table label={list.label} columns={columns} rows={rows} />;
};

interface DetailsProps {
  visit: Visit;
  shape: Shape;
  record: Data;
  /** Members that the page shows in another place. */
  without?: string[];
}

/** A card of the plain members, and one for each table or group. */
export const Details: FC<DetailsProps> = ({ visit, shape, record, without = [] }) => {
  const props = { visit, shape, record, value: record };
  if (shape.kind !== "group") return <div class="card">{show(props)}</div>;
  const members = shape.members.filter(
    ({ name, hidden }) => !hidden && !["id", "currency", ...without].includes(name),
  );
  // What was written for a person comes first.
  const plain = members
    .filter((member) => !isSection(member))
    .sort((a, b) => Number(b.name === "description") - Number(a.name === "description"));
  const sections = members.filter((each) => isSection(each) && !isEmpty(record[each.name]));
  return (
    <div class="details">
      {plain.length > 0 && (
        <div class="card">
          <Members {...props} members={plain} />
        </div>
      )}
      {sections
        .sort((a, b) => Number(isTable(a)) - Number(isTable(b)))
        .map((section) => (
          <section class={isTable(section) ? "card wide" : "card"}>
            <h2>{section.label}</h2>
            {isTable(section) ? (
              <Table
                label={section.label}
                rows={record[section.name] as Data[]}
                columns={(section.entry?.members ?? [])
                  .filter(({ hidden }) => !hidden)
                  .sort((a, b) => Number(TITLES.includes(b.name)) - Number(TITLES.includes(a.name)))
                  .map((member) => columnOf(visit, member, member.name, record))}
              />
            ) : (
              <Members {...props} value={record[section.name]} members={section.members} />
            )}
          </section>
        ))}
    </div>
  );
};
