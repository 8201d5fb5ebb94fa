export { type Client, type ClientOptions, type Consequence, createClient } from "./client.ts";
export { ApiError, type ErrorCode, type Outcome, type Problem } from "./error.ts";
export type { ToolDefinition } from "./tools/definitions.ts";
export { createTools, type HandOver, type Tools, type ToolsOptions } from "./tools/index.ts";
export type { UnresolvedWrite } from "./tools/kept-keys.ts";
export type { Provider, ProviderTools } from "./tools/providers.ts";
export type { ToolResult } from "./tools/results.ts";
export type { Answer, CallOptions, Data, Input, ListRoute, Route, WriteRoute } from "./types.ts";
