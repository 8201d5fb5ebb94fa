import { expect, onTestFinished } from "vitest";
import { createClient, createTools } from "../../client/index.ts";
import { ONE_PLACE } from "../support/box-office.ts";
import { stopClock } from "../support/clock.ts";
import { deployment, exchange, must, ORIGIN } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { ticketsWorker } from "../support/tickets.ts";

export const sandbox = deployment({ SANDBOX: "true" }, ticketsWorker);

/** The real Worker as a `fetch`, with every answer held to the spec. */
function fetchFrom(via) {
  const address = crypto.randomUUID();
  return async (url, init) => {
    const request = new Request(url, init);
    request.headers.set("CF-Connecting-IP", address);
    const { text, status, headers } = await exchange(via, request);
    return new Response(text, { status, headers });
  };
}

/**
 * An agent and a client of the sandbox. Call `useTickets`. Only a wait moves the clock.
 * `sent` lists the client's requests. Each function pushed to `network` stands between the client
 * and the Worker for one request, as `(proceed, init) => response`.
 */
export async function rehearse({ keyFields, via = sandbox, ...clientOptions } = {}) {
  const agent = await newKey(keyFields);
  const clock = stopClock();
  const [sent, network, misfits] = [[], [], []];
  const toWorker = fetchFrom(via);
  // The client would take a thrown misfit for a lost connection, and carry on.
  onTestFinished(() => expect(misfits).toEqual([]));

  async function fetch(url, init) {
    const request = { url, ...init, key: init.headers["Idempotency-Key"], at: Date.now() };
    sent.push(request);
    const proceed = async () => {
      const response = await toWorker(url, init).catch((error) => void misfits.push(error));
      request.status = response.status;
      return response;
    };
    return (network.shift() ?? proceed)(proceed, init);
  }
  const sleep = async (ms) => clock.advance(Math.ceil(ms) / 1000);
  const clientFor = (apiKey) =>
    createClient({ baseUrl: ORIGIN, apiKey, fetch, sleep, ...clientOptions });
  const arm = (operation_id, fault, times) =>
    must("POST /sandbox/faults", { key: agent.key, body: { operation_id, fault, times }, via });

  const client = clientFor(agent.key);
  const onePlace = { ...ONE_PLACE };
  return { agent, onePlace, client, clientFor, arm, sent, network, clock };
}

/** The same, with the tool wrapper. `sent` starts after the request for the definitions. */
export async function rehearseWithTools({ toolsOptions, ...options } = {}) {
  const stage = await rehearse(options);
  const tools = await createTools(stage.client, toolsOptions);
  stage.sent.length = 0;
  return { ...stage, tools };
}

export const dropRequest = () => Promise.reject(new TypeError("fetch failed"));

export const dropAnswer = (proceed) => proceed().then(dropRequest);

/** The error of a call that has to fail. */
export const errorOf = (call) =>
  call.then(
    () => Promise.reject(new Error("The call succeeded")),
    (error) => error,
  );

export const distinctKeys = (sent) => new Set(sent.map(({ key }) => key)).size;
