import type { ProblemBody } from "./render.ts";

interface ErrorFormat {
  mediaType: string;
  render(problem: ProblemBody, meta: object): object;
}

/** The choices of the ERROR_FORMAT setting: the same facts, in two shapes. */
export const errorFormats: Record<"problem" | "envelope", ErrorFormat> = {
  problem: { mediaType: "application/problem+json", render: (problem) => problem },
  envelope: {
    mediaType: "application/json",
    render: ({ type, title, status, instance, error_code, detail, retryable, ...rest }, meta) => ({
      error: {
        error_code,
        message: detail,
        field: rest.errors[0]?.field ?? null,
        retry: retryable,
        ...rest,
      },
      meta,
    }),
  },
};
