import { type Problem, problemType } from "../problems/problem.ts";

export interface Deprecation {
  /** An RFC 3339 date or time, as is `sunset`. */
  since: string;
  /** From this moment the operation answers 410. */
  sunset: string;
  /** The path or URL of what replaces it. */
  successor: string;
}

export function deprecationHeaders(deprecation: Deprecation): Record<string, string> {
  return {
    Deprecation: `@${Math.floor(Date.parse(deprecation.since) / 1000)}`, // RFC 9745
    Sunset: new Date(deprecation.sunset).toUTCString(), // RFC 8594
    Link: `<${deprecation.successor}>; rel="successor-version"`, // RFC 5829
  };
}

export const deprecationMeta = ({ since, sunset, successor }: Deprecation): Deprecation => ({
  since: new Date(since).toISOString(),
  sunset: new Date(sunset).toISOString(),
  successor,
});

const OPERATION_SUNSET = problemType({
  code: "OPERATION_SUNSET",
  status: 410,
  title: "Operation sunset",
  recovery: "change",
  meaning: "The operation was deprecated and is now retired. The answer names its successor.",
});

export const operationSunset = ({ sunset, successor }: Deprecation): Problem =>
  OPERATION_SUNSET({
    detail: `This operation was retired on ${sunset}.`,
    advice: `Use ${successor} instead, as /openapi.json describes it.`,
  });
