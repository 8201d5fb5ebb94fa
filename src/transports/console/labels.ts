import { upperFirst, words } from "es-toolkit/string";

/** A declared name for a person: "parent_key_id" is "Parent key", and "created_at" is "Created". */
export const labelOf = (name: string): string =>
  upperFirst(
    words(name.replace(/(?<=.)_(id|at)$/, ""))
      .map((word) => (/^(api|id|url)$/i.test(word) ? word.toUpperCase() : word.toLowerCase()))
      .join(" "),
  );
