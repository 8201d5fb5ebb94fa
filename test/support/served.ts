import { uniqBy } from "es-toolkit";
import { api } from "../../src/app.ts";
import type { Api } from "../../src/core/api.ts";
import worker from "../../src/index.ts";
import { lessonsApi, lessonsWorker } from "./lessons.ts";

const operationsOf = (api: Api, main: typeof worker) =>
  api.operations.map((operation) => ({ id: operation.id, operation, api, main }));

/** The operations of the shared suites, each with its API and its Worker. Call `useLessonTables`. */
export const SERVED = uniqBy(
  [...operationsOf(api, worker), ...operationsOf(lessonsApi, lessonsWorker)],
  ({ id }) => id,
);
