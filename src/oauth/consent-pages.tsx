import type { FC } from "hono/jsx";
import type { Api } from "#core";
import type { PageContext } from "../pages/context.ts";
import { Field, Layout, Notice } from "../pages/layout.tsx";
import { formatMoney } from "../pages/money.ts";
import { SignOut } from "../sign-in/pages.tsx";
import { pathOf } from "../sign-in/session.ts";
import type { Requester } from "./authorization-request.ts";
import { type Choices, type Errors, LIFETIMES, type Offer, PERIODS } from "./consent-form.ts";
import type { OAuthError } from "./errors.ts";
import { destinationOf } from "./redirect-uri.ts";

interface View {
  api: Api;
  offer: Offer;
  keyName: string;
}

const WhoAsks: FC<{ requester: Requester }> = ({ requester }) => {
  const publisher = URL.parse(requester.clientId)?.host;
  return (
    <dl>
      <dt>Calls itself</dt>
      <dd>
        <bdi>{requester.clientName}</bdi>
      </dd>
      {publisher && (
        <>
          <dt>Published by</dt>
          <dd>{publisher}</dd>
        </>
      )}
      <dt>Access goes to</dt>
      <dd>
        <strong>{destinationOf(requester.redirectUri)}</strong>
      </dd>
    </dl>
  );
};

/** A metadata document may change once it has been shown, so the form names the redirect. */
function actionOf(c: PageContext, { redirectUri }: Requester): string {
  const url = new URL(c.req.url);
  url.searchParams.set("redirect_uri", redirectUri);
  return url.pathname + url.search;
}

const Deny: FC = () => (
  <button type="submit" name="decision" value="deny" formnovalidate>
    Deny
  </button>
);

function budgetHint({ ceiling, currency, locale }: Offer): string {
  if (!ceiling) return "The most that it may spend. Enter 0 to let it spend nothing.";
  const own = `${formatMoney(ceiling.amount, currency, locale)} a ${ceiling.period}`;
  return `The most that it may spend. It also counts against your own ${own}.`;
}

export const consentPage = async (
  c: PageContext,
  { api, offer, keyName }: View,
  choices: Choices,
  errors?: Errors,
): Promise<Response> =>
  c.html(
    <Layout site={api.title} title="Let this app act for you?" narrow>
      <div class="card">
        <WhoAsks requester={offer.request} />
        <Notice tone="warn">
          An app can give itself any name. Allow it only if you have just asked to connect it, and
          you know where the access goes.
        </Notice>
      </div>
      <form class="card" method="post" action={actionOf(c, offer.request)}>
        <fieldset>
          <legend>It may</legend>
          {offer.scopes.map((scope) => (
            <label class="check">
              <input
                type="checkbox"
                name="scopes"
                value={scope}
                checked={choices.scopes.includes(scope)}
              />
              {api.scopes[scope]}
            </label>
          ))}
          {errors?.scopes && (
            <p class="error" role="alert">
              {errors.scopes}
            </p>
          )}
        </fieldset>
        <Field
          name="budget"
          label={`Budget in ${offer.currency}`}
          hint={budgetHint(offer)}
          error={errors?.budget}
          control={(it) => (
            <input {...it} value={choices.budget} inputmode="decimal" autocomplete="off" required />
          )}
        />
        <div class="grid">
          <Field
            name="period"
            label="Renews"
            error={errors?.period}
            control={(it) => (
              <select {...it}>
                {PERIODS.map((period) => (
                  <option value={period} selected={period === choices.period}>
                    Every {period}
                  </option>
                ))}
              </select>
            )}
          />
          <Field
            name="days"
            label="Access expires"
            error={errors?.days}
            control={(it) => (
              <select {...it}>
                {Object.entries(LIFETIMES).map(([days, words]) => (
                  <option value={days} selected={days === choices.days}>
                    In {words}
                  </option>
                ))}
              </select>
            )}
          />
        </div>
        <div class="actions">
          <button type="submit" name="decision" value="allow" class="primary">
            Allow
          </button>
          <Deny />
        </div>
      </form>
      <SignOut keyName={keyName} next={pathOf(c)} />
    </Layout>,
    errors ? 422 : 200,
  );

const REASONS = {
  agent: "You signed in with an agent's key, and only an owner's key can connect an app.",
  scopes: "Your key may do none of what this app asks for.",
};

export const cannotConsentPage = async (
  c: PageContext,
  { api, offer, keyName }: View,
  reason: keyof typeof REASONS,
): Promise<Response> =>
  c.html(
    <Layout site={api.title} title="This key cannot connect the app" narrow>
      <form class="card" method="post" action={actionOf(c, offer.request)}>
        <Notice tone="bad">
          {REASONS[reason]} Sign out and use another key, or ask {api.title} for one.
        </Notice>
        <WhoAsks requester={offer.request} />
        <div class="actions">
          <Deny />
        </div>
      </form>
      <SignOut keyName={keyName} next={pathOf(c)} />
    </Layout>,
    403,
  );

/** With no `requester`, there is no address that the error may be sent to. */
export const badRequestPage = async (
  c: PageContext,
  api: Api,
  { fields }: OAuthError,
  requester?: Requester,
): Promise<Response> =>
  c.html(
    <Layout site={api.title} title="This app cannot connect" narrow>
      <div class="card">
        <p>Its request is not valid, so it got no access. Go back to the app and try again.</p>
        <p class="hint">
          For its developer: <code>{fields.error}</code> {fields.error_description}
        </p>
        {requester && (
          <a href={requester.answerUrl(fields)}>Go on to {destinationOf(requester.redirectUri)}</a>
        )}
      </div>
    </Layout>,
    400,
  );
