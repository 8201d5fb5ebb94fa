import type * as z from "zod";
import { type Grant, grantGuard, grantValues } from "../access/grant.ts";
import type { Runtime } from "../context.ts";
import { compile, type Placeholders, prepared, runBatch, type Values } from "../sql/batch.ts";
import { type Guards, problemOf } from "../sql/guard.ts";
import type { JsonQuery } from "../sql/select.ts";
import {
  type Circumstances,
  type Declaration,
  type Operation,
  parseRoute,
  type Route,
} from "./operation.ts";

export interface ReadPlan<Data = unknown, Code extends string = string> {
  guards?: Guards<Code>;
  result: JsonQuery<Data>;
}

/** An operation that changes nothing, and answers with the one row of its plan's `result`. */
export function defineRead<
  const R extends Route,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  V extends Values,
  Code extends string = never,
>(
  declaration: Declaration<R, Input, Output, Code> & {
    values(input: z.output<Input>, circumstances: Circumstances): V;
    plan(v: Placeholders<V>): ReadPlan<z.output<Output>, NoInfer<Code> | "VALIDATION_FAILED">;
  },
): Operation<R, Input, Output, "read"> {
  const readRows = planReader(declaration.plan);
  return {
    ...declaration,
    ...parseRoute(declaration.route),
    kind: "read",
    status: 200,
    async run(call, context) {
      const [data] = await readRows(context, call.caller, declaration.values(call.input, call));
      if (data === undefined) throw new Error(`${declaration.id} found no row and has no guard`);
      return { data };
    },
  };
}

/** Runs a plan's guards and its result in one round trip. */
export function planReader<V extends Values>(
  plan: (v: Placeholders<V>) => ReadPlan,
): (runtime: Runtime, caller: Grant, values: V) => Promise<string[]> {
  const statementsFor = prepared((v: Placeholders<V>) => {
    const { guards: declared = [], result } = plan(v);
    const guards = [grantGuard(), ...declared].filter((guard) => guard !== undefined);
    return { guards, queries: [result, ...guards.map(({ offenders }) => offenders)].map(compile) };
  });
  return async (runtime, caller, values) => {
    const { guards, queries } = statementsFor(values);
    const [rows = [], ...offenders] = await runBatch(runtime, queries, {
      ...values,
      ...grantValues(caller),
    });
    const problem = problemOf(guards, offenders);
    if (problem) throw problem;
    return rows;
  };
}
