// Writing and comparing SQL text.
export const quote = (name: string): string => `\`${name.replaceAll("`", "``")}\``;
export const quoteAll = (names: string[]): string => names.map(quote).join(", ");
export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export const joinStatements = (statements: string[]): string =>
  statements.map((statement) => `${statement};\n`).join("--> statement-breakpoint\n");

const TOKEN = /--.*|\/\*[\s\S]*?\*\/|(['"`])(?:\1\1|(?!\1)[\s\S])*\1|[\p{L}\p{N}_]+|\S/gu;

/** The words and signs of some SQL, without its comments. */
export const tokenize = (sql: string): string[] =>
  (sql.match(TOKEN) ?? []).filter((token) => !/^(--|\/\*)/.test(token));

/** The same text for SQL that differs only in spacing, case and the quoting of names. */
export const normalize = (sql: string): string =>
  tokenize(sql)
    .map((token) => (token[0] === "'" ? token : token.replace(/^["`]|["`]$/g, "").toLowerCase()))
    .join(" ");

/** The columns and then the constraints of a CREATE TABLE, each as it was written. */
export function splitDefinitions(createTable: string): string[] {
  const definitions: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of createTable.matchAll(TOKEN)) {
    if (depth === 1 && (token === "," || token === ")")) {
      definitions.push(createTable.slice(start, index).trim());
      start = index + 1;
    }
    if (token === "(" && depth++ === 0) start = index + 1;
    if (token === ")") depth--;
  }
  return definitions;
}
