import { type ConsoleHints, type FormatMoney, type Grant, type Hints, holdsScope } from "#core";
import type { Approval } from "./approvals/schemas.ts";
import { canPassOn } from "./issue-key.ts";
import type { Account, ApiKey, Budget } from "./schemas.ts";

const isAdmin = (caller: Grant): boolean => holdsScope(caller, ["admin"]);
const isOpen = (account: Account): boolean => !account.closed_at;

const mayChange = (key: ApiKey, caller: Grant): boolean =>
  !key.revoked_at && (key.parent_key_id === caller.keyId || isAdmin(caller));

const budgetInWords = (limit: ApiKey["spending_limit"], money: FormatMoney): string =>
  limit ? `${money(limit.amount)} a ${limit.period}` : "No limit";

const keyFields: Hints["fields"] = {
  scopes: {
    label: "Permissions",
    offers: (scope, caller) => isAdmin(caller) || canPassOn(caller, scope),
  },
  spending_limit: { label: "Budget", text: budgetInWords },
  "spending_limit.period": { label: "Each" },
  rate_limit: {
    text: (rate: ApiKey["rate_limit"]) =>
      rate ? `${rate.limit.toLocaleString("en")} requests in ${rate.window_seconds} s` : undefined,
  },
  "rate_limit.limit": { label: "Requests" },
  "rate_limit.window_seconds": { label: "Seconds" },
  parent_key_id: { label: "Issued by" },
};

function noteOn({ status, can_approve }: Approval): string | undefined {
  if (status === "approved") return "Tell the agent to send its request again. It can do so once.";
  if (status !== "pending") return undefined;
  return can_approve
    ? "This is over the key's budget. If you approve, it can make this one request, at no more than this cost. Either answer is final."
    : "This key cannot approve it. That takes the key that issued the agent's, with enough budget of its own, or an administrator.";
}

export const hints: ConsoleHints = {
  getMe: {
    label: "Your key",
    fields: {
      ...keyFields,
      budget: {
        text: (budget: Budget | null, money) =>
          (budget ? `${money(budget.remaining)} left of ` : "") + budgetInWords(budget, money),
      },
      minor_unit: { hidden: true },
    },
  },

  listAccounts: {
    columns: ["created_at"],
    status: (account: Account) => (isOpen(account) ? ["open", "good"] : ["closed"]),
    note: (account: Account) => (isOpen(account) ? undefined : "None of its keys works any more."),
  },
  closeAccount: {
    label: "Close account",
    note: () => "All of its keys stop working at once. Its records stay.",
    when: isOpen,
  },

  listApiKeys: {
    label: "API keys",
    columns: ["spent", "spending_limit", "expires_at"],
    fields: keyFields,
    // Never "active": its account may be closed, or its parent expired.
    status({ revoked_at, expires_at }: ApiKey) {
      if (revoked_at) return ["revoked"];
      return expires_at && Date.parse(expires_at) <= Date.now() ? ["expired"] : undefined;
    },
    fill: (_, caller) => ({ id: caller.accountId }),
  },
  createApiKey: {
    note: () => "Give each agent a key of its own, with only what it needs.",
    when: isOpen,
    fields: keyFields,
  },
  updateApiKey: { when: mayChange, fields: keyFields },
  revokeApiKey: {
    label: "Revoke",
    note: () => "The key stops working at once, and so does any key that it issued.",
    when: mayChange,
  },

  listApprovals: {
    title: ({ key_name, cost }: Approval, money) => `${key_name} asks to spend ${money(cost)}`,
    columns: ["description", "created_at"],
    note: noteOn,
    fields: {
      description: { label: "Request" },
      decided_by: { refers: "listApiKeys" },
      created_at: { label: "Asked" },
      key_name: { hidden: true },
      operation: { hidden: true },
      can_approve: { hidden: true },
    },
    waiting: [{ title: "Requests to approve", filter: { status: "pending" } }],
  },
  approveRequest: {
    label: "Approve",
    direct: true,
    when: (approval: Approval) => approval.can_approve,
  },
  denyRequest: {
    label: "Deny",
    direct: true,
    when: ({ status, key_id }: Approval, caller) => status === "pending" && key_id !== caller.keyId,
  },
};
