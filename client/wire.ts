// What the API sends and takes, from the server's declarations. Only types cross over, never code.
// `npm run client:build` puts plain types in this file's place, so no other file may import src/.
import type * as z from "zod";
import type { api } from "../src/app.ts";
import type { Deprecation } from "../src/core/operations/deprecation.ts";
import type { FieldError } from "../src/core/problems/problem.ts";

type Resource = (typeof api.resources)[number];
type Listed<Part extends string, Each = Resource> =
  Each extends Record<Part, readonly (infer Entry)[]> ? Entry : never;
type Built<Entry> = Entry extends (outline: never) => infer Operation ? Operation : Entry;

type Operations = { [Each in Built<Listed<"operations">> as Each["route"]]: Each };

type EventOf<Declared> = Declared extends {
  type: `${infer Member}.${string}`;
  schema: infer Schema;
}
  ? { id: string; type: Declared["type"]; created_at: string } & Record<Member, z.output<Schema>>
  : never;

/** An event's `type` says which record it has. */
type Exact<Output> = Output extends { type: `${string}.${string}` }
  ? `${string}.${string}` extends Output["type"]
    ? EventOf<Listed<"events">>
    : Output
  : Output;

export interface Wire {
  routes: {
    [R in keyof Operations]: {
      kind: Operations[R]["kind"];
      input: z.input<Operations[R]["input"]>;
      data: Exact<z.output<Operations[R]["output"]>>;
    };
  };
  errorCode: string;
  fieldError: FieldError;
  deprecation: Deprecation;
}
