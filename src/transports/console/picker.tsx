// An id is chosen by its record's title. Past one page of records, a search narrows the choice.
import { countBy } from "es-toolkit/array";
import type { FC } from "hono/jsx";
import { hasNewSearch, INTENT, lastSearchName, searchName } from "./form-values.ts";
import { moneyIn, ownIdsOf, search, shortId, titleById, titleOf } from "./records.ts";
import { type ConsoleRequest, type Data, pathInput } from "./request.ts";
import { type Option, Select } from "./select.tsx";
import { type Shape, shapeAt } from "./shape.ts";
import type { Page } from "./site-map.ts";
import { columnNamesOf } from "./tables.tsx";

/** The list to choose from, if the field is an id and this key may read that list. */
export function pickerSource(request: ConsoleRequest, { refers }: Shape): Page | undefined {
  const list = request.site.lists.get(refers ?? "");
  return list && ownIdsOf(request, list) && list;
}

function optionsOf(request: ConsoleRequest, list: Page, records: Data[]): Option[] {
  const [first = ""] = columnNamesOf(list);
  const column = shapeAt(list.output, first);
  const hasCode = column?.kind === "text" && !column.refers;
  const options = records.map((record): Option => {
    const detail = list.hints.detail?.(record as never, moneyIn(request, record));
    const words = [titleOf(request, list, record), hasCode && record[first], detail];
    return [String(record.id), words.filter(Boolean).join(" · ")];
  });
  const uses = countBy(options, ([, words]) => words);
  return options
    .map(([id, words]): Option => [id, uses[words] === 1 ? words : `${words} ${shortId(id)}`])
    .sort(([, a], [, b]) => a.localeCompare(b, request.locale, { numeric: true }));
}

interface PickerProps {
  request: ConsoleRequest;
  typed: URLSearchParams;
  source: Page;
  label: string;
  blank?: string;
  control: { id: string; name: string };
}

export const Picker: FC<PickerProps> = async ({
  request,
  typed,
  source,
  label,
  blank,
  control,
}) => {
  const words = typed.get(searchName(control.name))?.trim() ?? "";
  const input = pathInput(source.operation, ownIdsOf(request, source) ?? []);
  const { data = [], problem, nextCursor } = await search(request, source, input, words);
  const options = optionsOf(request, source, data);

  let value = typed.get(control.name) ?? "";
  const isOnlyMatch = data.length === 1 && !nextCursor && hasNewSearch(typed, control.name);
  // A filter must show what the table below it is filtered by.
  if (isOnlyMatch && request.c.req.method === "POST") value = String(data[0]?.id);
  if (value && !options.some(([id]) => id === value)) {
    options.unshift([value, await titleById(request, source.record as Page, value)]);
  }

  return (
    <>
      <Select {...{ control, options, value, blank }} />
      {problem && <p class="error">The choices could not be loaded. Press Find to try again.</p>}
      {(words || nextCursor || problem) && (
        <div class="finder">
          <input type="hidden" name={lastSearchName(control.name)} value={words} />
          <input
            type="search"
            name={searchName(control.name)}
            value={words}
            aria-label={`Search: ${label}`}
            placeholder="Search by name"
          />
          <button type="submit" name={INTENT} value="find">
            Find
          </button>
        </div>
      )}
      {words && !problem && (
        <p class="hint" role="status">
          {data.length} found{nextCursor && " so far, and there may be more"}.
        </p>
      )}
    </>
  );
};
