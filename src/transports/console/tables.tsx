// Tables of records.

import { get } from "es-toolkit/compat";
import type { Child, FC } from "hono/jsx";
import { Badge } from "../../pages/layout.tsx";
import { idsOfRecord, pageAddress } from "./addresses.ts";
import { labelOf } from "./labels.ts";
import { hasGet, hasStatus, statusOf, TITLES, titleOf } from "./records.ts";
import { type ConsoleRequest, type Data, may } from "./request.ts";
import { isNumeric, type Shape, shapeAt } from "./shape.ts";
import type { Page } from "./site-map.ts";
import { show } from "./values.tsx";

const MAX_COLUMNS = 5;

interface Column {
  label: string;
  isNumeric?: boolean;
  cell(row: Data): Child;
}

/** Leaves out a column that is empty. On a phone, each row becomes a block. */
export const Table: FC<{ label: string; columns: Column[]; rows: Data[] }> = ({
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

export const columnOf = (
  request: ConsoleRequest,
  shape: Shape,
  path: string,
  record?: Data,
): Column => ({
  // "delivery.status" is headed "Delivery".
  label: path.endsWith(".status") ? labelOf(path.replace(/\.status$/, "")) : shape.label,
  isNumeric: isNumeric(shape),
  cell: (row) => show({ request, shape, value: get(row, path), record: record ?? row }),
});

export const isTable = (shape: Shape): boolean => shape.entry?.kind === "group";
export const isSection = (shape: Shape): boolean =>
  isTable(shape) || (shape.kind === "group" && !shape.refers && !shape.text);

export function columnNamesOf({ hints, output }: Page): string[] {
  const saidElsewhere = [...TITLES, "id", "status", "currency", "updated_at"];
  const plain = output.members.filter(
    (shape) => !shape.hidden && !isSection(shape) && !saidElsewhere.includes(shape.name),
  );
  return hints.columns ?? plain.slice(0, MAX_COLUMNS).map(({ name }) => name);
}

export const Status: FC<{ request: ConsoleRequest; page: Page; record: Data }> = async (props) => {
  const [word, tone] = (await statusOf(props.request, props.page, props.record)) ?? [];
  return <>{word && <Badge tone={tone}>{labelOf(word)}</Badge>}</>;
};

interface RecordsProps {
  request: ConsoleRequest;
  list: Page;
  ids: string[];
  rows: Data[];
  /** The list's filters and cursor, by which a record with no get operation is found again. */
  from?: Record<string, string>;
}

export const Records: FC<RecordsProps> = ({ request, list, ids, rows, from }) => {
  const page = list.record as Page;
  const title = (row: Data): Child => {
    const address = pageAddress(page, idsOfRecord(page, ids, row.id), hasGet(page) ? {} : from);
    const text = titleOf(request, list, row);
    return row.id && may(request, page) ? <a href={address}>{text}</a> : text;
  };
  const members = columnNamesOf(list).flatMap((path) => {
    const shape = shapeAt(list.output, path);
    // A key that cannot list them has only its own, the same in every row.
    const source = request.site.lists.get(shape?.refers ?? "");
    return shape && (!source || may(request, source)) ? columnOf(request, shape, path) : [];
  });
  const columns: Column[] = [
    { label: page.label, cell: title },
    {
      label: "Status",
      cell: (row) => hasStatus(list, row) && <Status request={request} page={list} record={row} />,
    },
    ...members,
  ];
  return <Table label={list.label} columns={columns} rows={rows} />;
};
