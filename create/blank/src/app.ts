// What this API is made of. To add a resource, put its folder under resources/ and list it here.
import { defineApi } from "#core";
import { oauth } from "./oauth/index.ts";
import { accounts } from "./resources/accounts/index.ts";
import { events } from "./resources/events/index.ts";
import { notes } from "./resources/notes/index.ts";
import { signIn } from "./sign-in/index.ts";
import { webConsole } from "./transports/console/index.ts";

export const api = defineApi({
  name: "edge-orders",
  title: "Edge Orders",
  version: "1.0.0",
  // Agents read these two first. Say what the API is for, and what they usually do with it.
  summary: "An API for agents: no retry does anything twice, and every error says what to do.",
  walkthrough: [
    "Call `getMe` for your scopes and the budget that you have left.",
    "Find a record's `id` with its list operation. Never guess one.",
    "Follow changes with `listEvents`.",
  ],
  resources: [signIn, oauth, webConsole, accounts, events, notes],
});
