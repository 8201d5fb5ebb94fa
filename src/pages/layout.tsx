// The classes that a page may use are in public/style.css.
import { raw } from "hono/html";
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { Tone } from "../core/hints.ts";

interface LayoutProps {
  /** The API's title. */
  site: string;
  /** For the tab, and the page's heading. */
  title: string;
  /** Links for the header. Mark the current one with aria-current="page". */
  nav?: Child;
  /** One column, for a page with one question. */
  narrow?: boolean;
  /** Takes the place of the plain heading. It must hold an h1. */
  heading?: Child;
}

/** @example c.html(<Layout site={api.title} title="Your receipt" narrow>…</Layout>) */
export const Layout: FC<PropsWithChildren<LayoutProps>> = ({
  site,
  title,
  nav,
  narrow,
  heading,
  children,
}) => (
  <>
    {raw("<!doctype html>")}
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · ${site}`}</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
      </head>
      <body>
        <header class="top">
          <span class="brand">{site}</span>
          {nav && <nav aria-label="Main">{nav}</nav>}
        </header>
        <main class={narrow ? "narrow" : undefined}>
          {heading ?? <h1>{title}</h1>}
          {children}
        </main>
      </body>
    </html>
  </>
);

export type { Tone };

export const Notice: FC<PropsWithChildren<{ tone?: Tone }>> = ({ tone = "info", children }) => (
  <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {children}
  </div>
);

export const Badge: FC<PropsWithChildren<{ tone?: Tone }>> = ({ tone, children }) => (
  <span class={tone ? `badge ${tone}` : "badge"}>{children}</span>
);

/** What ties a control to its label, hint and error. */
interface Control {
  id: string;
  name: string;
  "aria-describedby"?: string;
  "aria-invalid"?: "true";
}

interface FieldProps {
  name: string;
  label: string;
  hint?: Child;
  error?: Child;
  control(attributes: Control): Child;
}

/** @example <Field name="city" label="City" error={errors.city} control={(it) => <input {...it} />} /> */
export const Field: FC<FieldProps> = ({ name, label, hint, error, control }) => {
  const notes = [hint && `${name}-hint`, error && `${name}-error`].filter(Boolean);
  return (
    <div class="field">
      <label for={name}>{label}</label>
      {control({
        id: name,
        name,
        "aria-describedby": notes.join(" ") || undefined,
        "aria-invalid": error ? "true" : undefined,
      })}
      {error && (
        <p class="error" id={`${name}-error`} role="alert">
          {error}
        </p>
      )}
      {hint && (
        <p class="hint" id={`${name}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
};
