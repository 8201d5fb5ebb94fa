// Uses the console as a person does: by the words on its pages.
import { unescape as decode } from "es-toolkit/string";
// Loaded now, so that the first test does not wait for it.
import "../../src/transports/console/serve.tsx";
import { signedIn } from "../support/browser.ts";
import type { Deployment } from "../support/types.ts";

const wordsOf = (html: string) => decode(html.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ")).trim();

/** The address that a form posts to, and what a browser would send if nothing were touched. */
function formIn(html: string) {
  const attribute = (tag: string, name: string) =>
    decode(new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1] ?? "");
  const values = new URLSearchParams();
  const controls = /<input[^>]*>|<textarea[^>]*>(.*?)<\/textarea>|<select.*?<\/select>/gs;
  for (const [tag, text] of html.matchAll(controls)) {
    if (tag.includes('type="checkbox"') && !tag.includes(" checked")) continue;
    const holder = tag.startsWith("<select") ? /<option[^>]* selected/.exec(tag)?.[0] : tag;
    const value = text?.replace(/^\n/, "").replace(/\r?\n/g, "\r\n");
    values.append(attribute(tag, "name"), value ? decode(value) : attribute(holder ?? "", "value"));
  }
  const entries = [...values.keys()].map((name) => [name, values.getAll(name)]);
  return { action: attribute(html, "action"), values: Object.fromEntries(entries) };
}

export async function personWith(caller: { key: string }, via?: Deployment, language = "en") {
  const browser = await signedIn(caller, via);
  const headers = { "Accept-Language": language };

  async function arrive(response) {
    if (response.location) return open(response.location);
    const html: string = response.text;
    const main = /<main.*<\/main>/s.exec(html)?.[0] ?? "";
    const links = [...html.matchAll(/<a [^>]*href="([^"]*)"[^>]*>(.*?)<\/a>/gs)];
    const forms = main.match(/<form[^>]* method="post".*?<\/form>/gs) ?? [];
    return {
      ...response,
      html,
      text: wordsOf(main),
      menu: [...(/<nav.*?<form/s.exec(html)?.[0].matchAll(/>([^<]+)<\/a>/g) ?? [])].map(
        (m) => m[1],
      ),
      values: formIn(forms[0] ?? "").values,
      /** By the control's name. */
      errors: Object.fromEntries(
        [...main.matchAll(/id="([^"]*)-error"[^>]*>(.*?)</g)].map((m) => [m[1], decode(m[2])]),
      ),
      follow(words: string) {
        const link = links.find(([, , text]) => wordsOf(text) === words);
        if (!link) throw new Error(`No link "${words}" in: ${wordsOf(html)}`);
        return open(decode(link[1]));
      },
      async press(words: string, typed = {}) {
        const button = new RegExp(`<button([^>]*)>${words}</button>`);
        const form = forms.find((each) => button.test(each));
        if (!form) throw new Error(`No button "${words}" in: ${wordsOf(html)}`);
        const { action, values } = formIn(form);
        const [, name, value] = /name="(.*?)" value="(.*?)"/.exec(button.exec(form)[1]) ?? [];
        const sent = { ...values, ...typed, ...(name && { [name]: value }) };
        return arrive(await browser.post(action, sent, headers));
      },
    };
  }
  const open = async (path: string) => arrive(await browser.get(path, { headers }));
  return { open, browser };
}
