// JSON.parse hides two things that change what a request means: a member that is sent twice, and
// the decimals of 25.00.
import { visit } from "jsonc-parser";
import { malformedJson } from "../problems/catalogue.ts";

/** Validators work by recursion, so deeper input could overflow the stack. */
const MAX_DEPTH = 64;

/** Takes the place of a member that was sent more than once, with different values. */
const REPEATED = Symbol("repeated");
/** Where an object or a list keeps the text of its numbers that have decimals. */
const DECIMALS = Symbol("decimals");

type Container = Record<string | number, unknown> & { [DECIMALS]?: Map<string, string> };

/** Not an import, so that only a request which repeats a member waits for the module to load. */
const isSame = (a: unknown, b: unknown): boolean =>
  process.getBuiltinModule("node:util").isDeepStrictEqual(a, b);

/** Throws MALFORMED_JSON, with the line and column, unless `text` is one JSON value. */
export function parseJson(text: string): unknown {
  const root: unknown[] = [];
  const open: { container: object; name?: string }[] = [{ container: root }];

  function add(value: unknown, source = ""): void {
    const parent = open.at(-1) as (typeof open)[number];
    const container = parent.container as Container;
    const name = parent.name ?? String(container.length);
    if (/^-?\d+\.\d+$/.test(source)) {
      container[DECIMALS] ??= new Map();
      container[DECIMALS].set(name, source);
    }
    const differs = Object.hasOwn(container, name) && !isSame(container[name], value);
    // Not an assignment, to which "__proto__" is no ordinary name.
    Object.defineProperty(container, name, {
      value: differs ? REPEATED : value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }

  function begin(container: object): void {
    if (open.push({ container }) > MAX_DEPTH + 1) {
      throw malformedJson(`is nested more than ${MAX_DEPTH} levels deep`);
    }
  }
  const end = (): void => add(open.pop()?.container);

  visit(
    text,
    {
      onObjectBegin: () => begin({}),
      onArrayBegin: () => begin([]),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (name) => Object.assign(open.at(-1) as object, { name }),
      onLiteralValue: (value, offset, length) => add(value, text.slice(offset, offset + length)),
      onError(_error, _offset, _length, line, column) {
        throw malformedJson(`is not valid JSON at line ${line + 1}, column ${column + 1}`);
      },
    },
    { disallowComments: true },
  );
  return root[0];
}

/** How a member that is a number with decimals was written, such as "25.00". */
export const decimalText = (container: object, name: string | number): string | undefined =>
  (container as Container)[DECIMALS]?.get(String(name));

/** The paths of the members that were sent more than once, with different values. */
export function repeatedMembers(value: unknown): PropertyKey[][] {
  if (value === REPEATED) return [[]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) =>
    repeatedMembers(member).map((path) => [Array.isArray(value) ? Number(name) : name, ...path]),
  );
}
