// A schema as the screens need it, with its hints applied.
import * as z from "zod";
import type { FieldHints } from "../../core/hints.ts";
import { inputSideOf, kindOf } from "../../core/input/fields.ts";
import { labelOf } from "./labels.ts";

type Kind =
  | "text"
  | "url"
  | "integer"
  | "number"
  | "money"
  | "time"
  | "date"
  | "flag"
  | "choice"
  | "country"
  | "group"
  | "list"
  | "other";

export interface Shape extends FieldHints {
  name: string;
  label: string;
  kind: Kind;
  /** As written for an agent. */
  description: string;
  required: boolean;
  /** Its default. */
  initial?: unknown;
  /** Of a number, or of the length of text. */
  min: number;
  max: number;
  choices: string[];
  /** A group's. */
  members: Shape[];
  /** A list's. */
  entry?: Shape;
}

interface Sources {
  hints?: Record<string, FieldHints>;
  listFor(name: string, schema: z.ZodType): string | undefined;
}

/** A schema may hold itself. */
const MAX_DEPTH = 5;

const FORMATS: Record<string, Kind> = { datetime: "time", date: "date", url: "url" };

function kindFor(schema: z.ZodType): Kind {
  const marked = kindOf(schema);
  if (marked === "money" || marked === "country") return marked;
  if (schema instanceof z.ZodNumber) {
    return schema.isInt || schema.meta()?.type === "integer" ? "integer" : "number";
  }
  if (schema.type === "string") return FORMATS[(schema as z.ZodString).format ?? ""] ?? "text";
  const kinds: Record<string, Kind> = {
    boolean: "flag",
    enum: "choice",
    object: "group",
    array: "list",
  };
  return kinds[schema.type] ?? "other";
}

export function shapeOf(declared: z.ZodType, sources: Sources, path: string[] = []): Shape {
  const schema = inputSideOf(declared);
  const name = path.at(-1) ?? "";
  const hints = sources.hints?.[path.join(".")];
  const kind = path.length > MAX_DEPTH ? "other" : kindFor(schema);
  const bounds = schema as Partial<Record<`${"min" | "max"}${"Value" | "Length"}`, number>>;
  const canRefer = name !== "" && (kind === "text" || kind === "group");
  return {
    name,
    kind,
    description: (declared.meta() ?? schema.meta())?.description ?? "",
    required: declared._zod.optin === undefined,
    initial: declared instanceof z.ZodDefault ? declared.def.defaultValue : undefined,
    min: bounds.minValue ?? bounds.minLength ?? -Infinity,
    max: bounds.maxValue ?? bounds.maxLength ?? Infinity,
    choices: schema instanceof z.ZodEnum ? schema.options.map(String) : [],
    members: Object.entries(kind === "group" ? (schema as z.ZodObject).shape : {}).map(
      ([member, type]) => shapeOf(type, sources, [...path, member]),
    ),
    entry:
      kind === "list"
        ? { ...shapeOf((schema as z.ZodArray<z.ZodType>).element, sources, path), text: undefined }
        : undefined,
    refers: canRefer ? sources.listFor(name, schema) : undefined,
    ...hints,
    label: hints?.label ?? (name === "q" ? "Search" : labelOf(name)),
  };
}

/** By a path such as "lines[2].price" or "address.city". */
export const shapeAt = (root: Shape, path: string): Shape | undefined =>
  path
    .match(/[^.[\]]+/g)
    ?.reduce<Shape | undefined>(
      (shape, step) => shape?.entry ?? shape?.members.find(({ name }) => name === step),
      root,
    );

export const isNumeric = ({ kind, text }: Shape): boolean =>
  !text && ["integer", "number", "money"].includes(kind);
