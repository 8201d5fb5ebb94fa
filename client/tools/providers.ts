import type { ToolDefinition } from "./definitions.ts";

type Named = Omit<ToolDefinition, "parameters">;
type Schema = ToolDefinition["parameters"];
type Lenient = ToolDefinition & { strict: false };

/** The `tools` of a request to each provider. */
export interface ProviderTools {
  "openai-responses": (Lenient & { type: "function" })[];
  "openai-chat": { type: "function"; function: Lenient }[];
  anthropic: (Named & { input_schema: Schema })[];
  gemini: { functionDeclarations: (Named & { parametersJsonSchema: Schema })[] }[];
}

export type Provider = keyof ProviderTools;

const SHAPES: { [P in Provider]: (definitions: ToolDefinition[]) => ProviderTools[P] } = {
  // Unless told not to, Responses makes a schema strict, and so every optional field required.
  "openai-responses": (all) => all.map((each) => ({ type: "function", ...each, strict: false })),
  "openai-chat": (all) =>
    all.map((each) => ({ type: "function", function: { ...each, strict: false } })),
  anthropic: (all) =>
    all.map(({ parameters, ...named }) => ({ ...named, input_schema: parameters })),
  // Gemini's `parameters` takes only a subset of JSON Schema.
  gemini: (all) => [
    {
      functionDeclarations: all.map(({ parameters, ...named }) => ({
        ...named,
        parametersJsonSchema: parameters,
      })),
    },
  ],
};

export function shapedFor<P extends Provider>(
  provider: P,
  definitions: ToolDefinition[],
): ProviderTools[P] {
  if (!Object.hasOwn(SHAPES, provider)) {
    throw new TypeError(`The provider must be one of ${Object.keys(SHAPES).join(", ")}.`);
  }
  return SHAPES[provider](definitions);
}
