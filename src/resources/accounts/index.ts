import { defineResource, minorUnitExample } from "#core";
import { approveRequest, denyRequest } from "./approvals/decide.ts";
import { getApproval } from "./approvals/get-approval.ts";
import { listApprovals } from "./approvals/list-approvals.ts";
import { sweepApprovals } from "./approvals/sweep.ts";
import { closeAccount } from "./close-account.ts";
import { createAccount } from "./create-account.ts";
import { createApiKey } from "./create-api-key.ts";
import { getAccount } from "./get-account.ts";
import { getApiKey } from "./get-api-key.ts";
import { getMe } from "./get-me.ts";
import { hints } from "./hints.ts";
import { listAccounts } from "./list-accounts.ts";
import { listApiKeys } from "./list-api-keys.ts";
import { OWNER_SCOPE } from "./owner.ts";
import { revokeApiKey } from "./revoke-api-key.ts";
import { currencyOf, settings } from "./settings.ts";
import { updateApiKey } from "./update-api-key.ts";

export const accounts = defineResource({
  scopes: { [OWNER_SCOPE]: "Issue keys for the account's agents, and decide what they ask for" },
  operations: [
    getMe,
    createAccount,
    listAccounts,
    getAccount,
    closeAccount,
    createApiKey,
    listApiKeys,
    getApiKey,
    updateApiKey,
    revokeApiKey,
    listApprovals,
    getApproval,
    approveRequest,
    denyRequest,
  ],
  jobs: { sweepApprovals },
  settings,
  instructions: (env) =>
    `Money is in whole minor units of ${currencyOf(env)}: ${minorUnitExample(currencyOf(env))}.`,
  currency: currencyOf,
  hints,
});
