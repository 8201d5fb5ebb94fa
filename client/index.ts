export { type Client, type ClientOptions, createClient } from "./client.ts";
export { ApiError, type Outcome, type Problem } from "./error.ts";
export type { Answer, CallOptions, Data, Input, ListRoute, Route } from "./types.ts";
