import { type Problem, problemType } from "../problems/problem.ts";
import { type Quota, quotaHeaders } from "./bucket.ts";

// RFC 6750 names the error only when credentials were sent.
const invalidToken = { "WWW-Authenticate": 'Bearer error="invalid_token"' };

const UNAUTHENTICATED = problemType({
  code: "UNAUTHENTICATED",
  status: 401,
  title: "Unauthenticated",
  recovery: "human",
  meaning: "The request has no API key, or one that this deployment does not know.",
});

export const missingKey = UNAUTHENTICATED({
  detail: "The request has no 'Authorization: Bearer <API key>' header.",
  advice: "Your operator must supply an API key in the 'Authorization: Bearer' header.",
  headers: { "WWW-Authenticate": "Bearer" },
});

export const unknownKey = UNAUTHENTICATED({
  detail: "The API key in the 'Authorization' header is not one that this deployment issued.",
  advice: "Your operator must check that the whole key was copied, or get a new one.",
  headers: invalidToken,
});

export const apiKeyRevoked = problemType({
  code: "API_KEY_REVOKED",
  status: 401,
  title: "API key revoked",
  recovery: "human",
  meaning: "The API key was revoked, and will never work again.",
})({
  detail: "The API key in the 'Authorization' header has been revoked.",
  advice: "An administrator must issue a new API key.",
  headers: invalidToken,
});

export const apiKeyExpired = problemType({
  code: "API_KEY_EXPIRED",
  status: 401,
  title: "API key expired",
  recovery: "human",
  meaning: "The API key is past its `expires_at`.",
})({
  detail: "The API key in the 'Authorization' header is past its 'expires_at'.",
  advice: "An administrator must extend this API key or issue a new one.",
  headers: invalidToken,
});

const INSUFFICIENT_SCOPE = problemType({
  code: "INSUFFICIENT_SCOPE",
  status: 403,
  title: "Insufficient scope",
  recovery: "human",
  meaning: "The API key lacks the scope that the operation needs. The answer names it.",
});

export const insufficientScope = (scope: string): Problem =>
  INSUFFICIENT_SCOPE({
    detail: `This operation needs the scope '${scope}', which the API key does not have.`,
    advice: `An administrator must add the scope '${scope}' to this API key.`,
    headers: { "WWW-Authenticate": `Bearer error="insufficient_scope", scope="${scope}"` },
  });

export const ACCOUNT_CLOSED = problemType({
  code: "ACCOUNT_CLOSED",
  status: 403,
  title: "Account closed",
  recovery: "human",
  meaning: "The account is closed, and none of its keys works.",
});

export const accountClosed = ACCOUNT_CLOSED({
  detail: "The account that this API key belongs to is closed.",
  advice: "An administrator must open a new account and issue an API key for it.",
});

const RATE_LIMIT_EXCEEDED = problemType({
  code: "RATE_LIMIT_EXCEEDED",
  status: 429,
  title: "Rate limit exceeded",
  recovery: "wait",
  meaning: "The API key has used its requests for now, or an address sent too many unknown keys.",
});

export const rateLimitExceeded = (quota: Quota, counted = "requests"): Problem =>
  RATE_LIMIT_EXCEEDED({
    detail: `${quota.limit} of ${quota.limit} ${counted} in ${quota.window_seconds} s are used.`,
    advice: "Do not retry sooner.",
    retryAfterSeconds: quota.resetSeconds,
    headers: quotaHeaders(quota),
  });
