// The ways in which a call to D1 or a Durable Object can go wrong.
import { connectionLost } from "../support/faults.ts";

const fail = () => Promise.reject(connectionLost());

/** Each takes the real call, and a list for calls that are to take effect later. */
export const FAILURES = {
  "fails before it takes effect": fail,
  "fails after it took effect": (proceed) => proceed().then(fail, fail),
  "takes effect late": (proceed, stragglers) => {
    stragglers.push(proceed);
    return fail();
  },
};

/** Lets the late calls take effect, in turn. Nobody is waiting for their answers any more. */
export async function land(stragglers) {
  for (const proceed of stragglers.splice(0)) await proceed().catch(() => {});
}
