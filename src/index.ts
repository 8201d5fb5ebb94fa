import { api } from "./app.ts";
import { createTaskRunner } from "./core/task-runner.ts";
import { createWorker } from "./worker.ts";

export { Limiter } from "./core/access/limiter.ts";
export class TaskRunner extends createTaskRunner(api) {}

export default createWorker(api);
