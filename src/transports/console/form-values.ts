// Between an operation's input and the text of a form. A control's name is its field's path.
import { editableMoney, parseMoney } from "../../pages/money.ts";
import type { ConsoleRequest, Data } from "./request.ts";
import type { Shape } from "./shape.ts";
import type { Action, Page } from "./site-map.ts";

const MAX_ROWS = 100;

/** What a form holds besides the fields. No field's name has a colon. */
export const INTENT = ":intent";
export const ORIGINAL = ":original";
export const rowsName = (name: string): string => `${name}:rows`;
export const searchName = (name: string): string => `${name}:search`;
export const lastSearchName = (name: string): string => `${name}:searched`;

/** Whether a picker's search box has changed since the form was drawn. */
export const hasNewSearch = (typed: URLSearchParams, name: string): boolean =>
  (typed.get(searchName(name)) ?? "").trim() !== (typed.get(lastSearchName(name)) ?? "");

/** The fields that the page's ids and the hints leave to the person. */
export function askedFields({ input, operation }: Action | Page, ids: string[]): Shape[] {
  const known = operation.pathFields.slice(0, ids.length);
  return input.members.filter(({ name, hidden }) => !hidden && !known.includes(name));
}

export const isCheckboxes = ({ entry }: Shape): boolean => entry?.kind === "choice";

export const rowCount = (typed: URLSearchParams, name: string): number =>
  Math.min(Math.max(Math.trunc(Number(typed.get(rowsName(name)))) || 1, 1), MAX_ROWS);

export const rowNames = (typed: URLSearchParams, name: string): string[] =>
  Array.from({ length: rowCount(typed, name) }, (_, at) => `${name}[${at}]`);

function toText(request: ConsoleRequest, { kind }: Shape, value: unknown): string {
  if (kind === "money") return editableMoney(Number(value), request.currency, request.locale);
  if (kind !== "time") return typeof value === "object" ? JSON.stringify(value) : String(value);
  return new Date(String(value)).toISOString().slice(0, "2099-01-01T00:00".length);
}

function entriesOf(
  request: ConsoleRequest,
  shape: Shape,
  name: string,
  value: unknown,
): string[][] {
  const { entry, members, kind } = shape;
  if (value == null) return [];
  if (entry && Array.isArray(value)) {
    if (isCheckboxes(shape)) return value.map((choice) => [name, String(choice)]);
    const rows = value.flatMap((row, at) => entriesOf(request, entry, `${name}[${at}]`, row));
    return [[rowsName(name), String(value.length)], ...rows];
  }
  if (kind !== "group") return [[name, toText(request, shape, value)]];
  return members.flatMap((member) =>
    entriesOf(request, member, `${name}.${member.name}`, Object(value)[member.name]),
  );
}

/** A form that shows `record`. */
export const formOf = (request: ConsoleRequest, shapes: Shape[], record: Data): URLSearchParams =>
  new URLSearchParams(
    shapes.flatMap((shape) => entriesOf(request, shape, shape.name, record[shape.name])),
  );

export function withDefaults(
  request: ConsoleRequest,
  shapes: Shape[],
  typed: URLSearchParams,
): URLSearchParams {
  const unset = shapes.filter(({ name }) => !typed.has(name));
  const defaults = Object.fromEntries(unset.map(({ name, initial }) => [name, initial]));
  return new URLSearchParams([...typed, ...formOf(request, unset, defaults)]);
}

type Reading = { value?: unknown; error?: string };

/** In UTC, as its label says. With no script, the browser's own zone cannot be known. */
const readTime = (text: string): Reading =>
  /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/.test(text)
    ? { value: `${text.padEnd(19, ":00")}Z` }
    : { error: "Enter a date and a time." };

/** Digits may be grouped as the locale groups them. Elsewhere, the same mark starts a fraction. */
function readInteger(text: string, locale: string): Reading {
  const plain = (number: string): string =>
    number.normalize("NFKC").trim().replace(/^\+/, "").replace("−", "-").replaceAll("’", "'");
  const value = Number(plain(text).replace(/[^\d-]/g, ""));
  const grouped = value.toLocaleString(locale, { useGrouping: "always", numberingSystem: "latn" });
  if (Number.isInteger(value) && plain(grouped) === plain(text)) return { value };
  return /[.,]/.test(text) ? { error: "Enter a whole number, in digits alone." } : { value: text };
}

function fromText(request: ConsoleRequest, { kind }: Shape, text: string): Reading {
  if (kind === "time") return readTime(text);
  if (kind === "integer") return readInteger(text, request.locale);
  if (kind === "number" && /^-?\d+(\.\d+)?$/.test(text.trim())) return { value: Number(text) };
  // Browsers send every line break as CR LF.
  if (kind !== "money") return { value: text.replaceAll("\r\n", "\n") };
  const unsigned = text.trim().replace(/^[-\u2212]/, "");
  const { amount, error } = parseMoney(unsigned, request.currency, request.locale);
  return { value: amount && (unsigned === text.trim() ? amount : -amount), error };
}

/** A required list or group may be empty, which is for its schema to say. */
const BLANKS: Data = { list: [], group: {} };

export interface FormInput {
  /** Without what was left blank. */
  fields: Data;
  /** What could not be read, by the control's name. */
  errors: Map<string, string>;
  /** Each control's name, by its path in `fields`. They differ after a blank row. */
  names: Map<string, string>;
}

export function readForm(
  request: ConsoleRequest,
  shapes: Shape[],
  typed: URLSearchParams,
): FormInput {
  const [errors, names] = [new Map<string, string>(), new Map<string, string>()];

  function readMembers(members: Shape[], name: string, path: string): Data {
    const values = members
      .filter(({ hidden }) => !hidden)
      .map((each) => [each.name, read(each, name + each.name, path + each.name)]);
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  }

  function readList(shape: Shape, name: string, path: string): unknown[] {
    if (isCheckboxes(shape)) return typed.getAll(name).toSorted();
    const rows: unknown[] = [];
    for (const row of rowNames(typed, name)) {
      const value = read(shape.entry as Shape, row, `${path}[${rows.length}]`);
      if (value !== undefined) rows.push(value);
    }
    return rows;
  }

  function read(shape: Shape, name: string, path: string): unknown {
    names.set(path, name);
    if (shape.kind === "group" || shape.kind === "list") {
      const value = shape.entry
        ? readList(shape, name, path)
        : readMembers(shape.members, `${name}.`, `${path}.`);
      return Object.keys(value).length > 0 ? value : undefined;
    }
    const text = typed.get(name) ?? "";
    if (text.trim() === "") return undefined;
    const { value, error } = fromText(request, shape, text);
    if (error) errors.set(name, error);
    return value ?? text;
  }

  const blanks = shapes
    .filter(({ required, kind }) => required && kind in BLANKS)
    .map(({ name, kind }) => [name, BLANKS[kind]]);
  return {
    fields: { ...Object.fromEntries(blanks), ...readMembers(shapes, "", "") },
    errors,
    names,
  };
}
