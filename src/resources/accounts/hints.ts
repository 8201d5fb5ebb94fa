import { type ConsoleHints, type FormatMoney, type Grant, type Hints, holdsScope } from "#core";
import type { Approval } from "./approvals/schemas.ts";
import { canPassOn } from "./issue-key.ts";
import { OWNER_SCOPE } from "./owner.ts";
import type { Account, ApiKey, Budget } from "./schemas.ts";

const isAdmin = (caller: Grant): boolean => holdsScope(caller, ["admin"]);
const isOpen = (account: Account): boolean => !account.closed_at;

const mayChange = (key: ApiKey, caller: Grant): boolean =>
  !key.revoked_at && (key.parent_key_id === caller.keyId || isAdmin(caller));

const budgetInWords = (limit: ApiKey["spending_limit"], money: FormatMoney): string =>
  limit ? `${money(limit.amount)} a ${limit.period}` : "No limit";

const hasExpired = (key?: ApiKey): boolean =>
  Boolean(key?.expires_at && Date.parse(key.expires_at) <= Date.now());

const isOverBudget = ({ spent = 0, spending_limit }: ApiKey): boolean =>
  spent > (spending_limit?.amount ?? Infinity);

function spentInWords(spent: number, money: FormatMoney, key: ApiKey): string {
  const period = key.spending_limit?.period === "day" ? "today" : "this month";
  const issuesKeys = key.scopes.some((scope) => scope === OWNER_SCOPE || scope === "admin");
  const withOthers = issuesKeys && !key.parent_key_id && spent > 0;
  return [
    `${money(spent)} ${period}`,
    withOthers && "including any keys that it issued",
    isOverBudget(key) && "over budget",
  ]
    .filter(Boolean)
    .join(", ");
}

const OVER_BUDGET =
  "Spending can be over budget when a person has approved a request, or lowered the budget.";

function whoMayChange(key: ApiKey, caller: Grant): string | undefined {
  if (key.revoked_at || mayChange(key, caller)) return undefined;
  const reason =
    key.id === caller.keyId ? "you are signed in with it" : "your key did not issue it";
  const who = key.parent_key_id
    ? "the key that issued it, or an administrator,"
    : "an administrator";
  return `You cannot edit or revoke this key, because ${reason}. Only ${who} can.`;
}

const keyFields: Hints["fields"] = {
  scopes: {
    label: "Permissions",
    offers: (scope, caller) => isAdmin(caller) || canPassOn(caller, scope),
  },
  secret: { label: "New key" },
  spent: { text: spentInWords },
  spending_limit: { label: "Budget", help: "Leave this empty for no limit.", text: budgetInWords },
  "spending_limit.amount": { help: "To spend more, the key needs a person's approval." },
  "spending_limit.period": {
    label: "Per",
    help: "It starts afresh at midnight UTC, each day or on the 1st of the month.",
  },
  rate_limit: {
    label: "Speed limit",
    help: "How fast the key may send requests. Leave this empty for the usual limit.",
    text: (rate: ApiKey["rate_limit"]) =>
      rate ? `${rate.limit.toLocaleString("en")} requests in ${rate.window_seconds} s` : undefined,
  },
  "rate_limit.limit": { label: "Requests", help: "This many, such as 60." },
  "rate_limit.window_seconds": {
    label: "Seconds",
    help: "In this much time, such as 60 for a minute.",
  },
  parent_key_id: { label: "Issued by" },
};

function noteOn({ status, can_approve }: Approval): string | undefined {
  if (status === "approved") return "Tell the agent to send its request again. It can do so once.";
  if (status === "used")
    return "The request went through. Its cost counts as spent, even over the budget.";
  if (status === "superseded")
    return "The same request went through, or was denied, in another way.";
  if (status !== "pending") return undefined;
  return can_approve
    ? "This is over the key's budget. If you approve, it can make this one request, at no more than this cost, and so spend past its budget. Either answer is final."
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
    about: `What a key spends also counts for the key that issued it, so do not add the amounts up. Days and months are in UTC. ${OVER_BUDGET}`,
    columns: ["spent", "spending_limit", "expires_at"],
    fields: keyFields,
    note: (key: ApiKey, caller) =>
      [whoMayChange(key, caller), isOverBudget(key) && OVER_BUDGET].filter(Boolean).join(" "),
    async status(key: ApiKey, follow) {
      if (key.revoked_at) return ["revoked"];
      if (hasExpired(key) || hasExpired(await follow<ApiKey>("parent_key_id"))) return ["expired"];
      const account = await follow<Account>("account_id");
      return account && (isOpen(account) ? ["active", "good"] : ["account closed"]);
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
      key_id: { shows: ["spending_limit", "spent"] },
      status: { words: { superseded: "No longer needed" } },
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
