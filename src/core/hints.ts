import type { Grant } from "./access/grant.ts";

export type Tone = "info" | "good" | "warn" | "bad";

/** Writes minor units as the person's locale does. */
export type FormatMoney = (amount: number) => string;

export type Status = [word: string, tone?: Tone];

/** Reads the record whose id is in this member, if the signed-in key may. */
export type Follow = <Other>(member: string) => Promise<Other | undefined>;

/**
 * What /console cannot work out from one operation's declaration. Hints only shape the screens:
 * the operation still decides what is allowed. Annotate each `record` with its own type.
 */
export interface Hints {
  /** For its link or its button. */
  label?: string;
  /** A line under the heading of a list, or of a page that stands alone. */
  about?: string;
  /** By name, such as "price" or "address.city". */
  fields?: Record<string, FieldHints>;

  // On a list. They hold for the page of each of its records too.
  /** The members in its table, after the title and the status. */
  columns?: string[];
  /** The default is the record's `name` or `title`. */
  title?(record: never, money: FormatMoney): string | null;
  /** What follows the title where the record is offered as a choice. */
  detail?(record: never, money: FormatMoney): string;
  /** The default is the record's `status`. */
  status?(record: never, follow: Follow): Status | undefined | Promise<Status | undefined>;
  /** A sentence at the top of the record's page. On an action, at the top of its form. */
  note?(record: never, caller: Grant): string | undefined;
  /** On a list, or a read with no input: what the home page shows. */
  waiting?: Waiting[];

  // On an action.
  /** Whether to offer it on this record's page. */
  when?(record: never, caller: Grant): boolean;
  /** One click does it, whatever its `consequence`: the record's page says all that is at stake. */
  direct?: boolean;
  /** Input that the person is not asked for. A nested list with this is in the navigation. */
  fill?(record: never, caller: Grant): Record<string, string | null>;
}

export interface FieldHints {
  label?: string;
  /** The line under its control. The default comes from its description. */
  help?: string;
  hidden?: boolean;
  /** The list that this id comes from, such as "listRooms", where its name does not say. */
  refers?: string;
  /** Members of the record that this id refers to, which a record's page shows after it. */
  shows?: string[];
  /** Other words for some of its choices. */
  words?: Record<string, string>;
  /** Which of its choices to offer. */
  offers?(choice: string, caller: Grant): boolean;
  /** Its value in words. */
  text?(value: never, money: FormatMoney, record: never): string | undefined;
}

export interface Waiting {
  title: string;
  /** The list's input. */
  filter?: Record<string, string>;
  /** Only for a key with this scope. */
  scope?: string;
  when?(record: never): boolean;
}

/** By operation id. */
export type ConsoleHints = Record<string, Hints>;
