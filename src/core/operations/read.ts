import type * as z from "zod";
import { conform } from "../conform.ts";
import type { Runtime } from "../context.ts";
import { onlyMembers } from "../only-members.ts";
import { compile, jsonOf, type Values } from "../sql/batch.ts";
import { type CompiledGuard, compileGuards, type Guards, runGuarded } from "../sql/guard.ts";
import { type Placeholders, prepared } from "../sql/prepared.ts";
import { type Read, Reader } from "../sql/reader.ts";
import type { JsonQuery } from "../sql/select.ts";
import {
  type Access,
  type Auth,
  accessOf,
  type Call,
  type Declaration,
  declare,
  type Handler,
  type Operation,
  type OperationContext,
  type Route,
} from "./operation.ts";

export interface ReadPlan<Data = unknown, Code extends string = string> {
  guards?: Guards<Code>;
  result: JsonQuery<Data>;
}

/** The two ways to write an operation: on real values, or once, on placeholders. */
export type HandlerOrPlan<Input, A extends Auth, V extends Values, Outcome, Plan> =
  | { handler: Handler<Input, A, Outcome>; plan?: never }
  | {
      values(input: Input, context: OperationContext<A>): V;
      plan(v: Placeholders<V>): Plan;
      handler?: never;
    };

type AnyForm = HandlerOrPlan<never, never, Values, { data: unknown }, ReadPlan>;

export function defineRead<
  const R extends Route,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  V extends Values,
  Code extends string = never,
  A extends Auth = "key",
>(
  declaration: Declaration<R, Input, Output, Code> &
    Access<A> &
    HandlerOrPlan<
      z.output<Input>,
      NoInfer<A>,
      V,
      { data: z.output<Output> },
      ReadPlan<z.output<Output>, NoInfer<Code> | "VALIDATION_FAILED">
    >,
): Operation<R, Input, Output, "read"> {
  const findData = finderOf(declaration as AnyForm);
  return {
    ...declare(declaration),
    kind: "read",
    status: 200,
    async run(call, context) {
      const data = await findData(call, context);
      if (data === undefined) throw new Error(`${declaration.id} found no data, and threw nothing`);
      return { data: JSON.stringify(conform(declaration.output, data)) };
    },
  };
}

function finderOf(form: AnyForm): (call: Call<unknown>, runtime: Runtime) => Promise<unknown> {
  if (form.handler) {
    return async (call, runtime) => {
      const handler = (read: Read) => form.handler({ ...call, read } as never);
      const { outcome, reader } = await runReadHandler(handler, accessOf(call), runtime);
      await confirmReads(reader, accessOf(call), runtime);
      return onlyMembers(outcome ?? {}, ["data"]).data;
    };
  }

  const statementsFor = prepared(
    (v: Placeholders<Values>) => {
      const { guards, result } = onlyMembers(form.plan(v), ["guards", "result"]);
      return { guards: compileGuards(guards), result: compile(result) };
    },
    ({ guards, result }) => [result, ...guards.map(({ query }) => query)],
  );
  return async (call, runtime) => {
    const values = form.values(call.input as never, call as never);
    const { guards, result } = statementsFor(values);
    const [rows] = await runGuarded(runtime, [...accessOf(call), ...guards], [result], values);
    return jsonOf(rows).map((row) => JSON.parse(row))[0];
  };
}

/** What the handler throws stands only if the rows that it read stood together. */
export async function runReadHandler<Outcome>(
  handler: (read: Read) => Outcome | Promise<Outcome>,
  access: CompiledGuard[],
  runtime: Runtime,
): Promise<{ outcome: Outcome; reader: Reader }> {
  const reader = new Reader(runtime, access);
  try {
    return { outcome: await reader.run(handler), reader };
  } catch (thrown) {
    await confirmReads(reader, access, runtime);
    throw thrown;
  }
}

async function confirmReads(
  reader: Reader,
  access: CompiledGuard[],
  runtime: Runtime,
): Promise<void> {
  const guards = [...access, ...reader.guards];
  if (!reader.madeOneTrip && guards.length > 0) await runGuarded(runtime, guards, []);
}
