// Sends the form of an operation's page under /docs, and shows the answer.
const find = (id) => document.getElementById(id);
const card = find("request");
const { route, write } = card.dataset;
const [method, path] = route.split(" ");
const controls = [...card.querySelectorAll("[data-field]")];
const apiKey = find("api-key");

// A write is noted before it leaves, and until its outcome is known, so that a reload loses nothing.
const NOTE = `unsettled ${route}`;
const unsettled = () => JSON.parse(sessionStorage.getItem(NOTE));

function showUnsettled() {
  const note = unsettled();
  if (note) for (const control of controls) control.value = note.typed[control.dataset.field] ?? "";
  find("fields").disabled = Boolean(note);
  find("example")?.toggleAttribute("hidden", Boolean(note));
  find("doubt").hidden = !note;
  find("send").textContent = note ? "Send again" : "Send";
  find("send").disabled = false;
}

/** JSON goes as it was typed, because the API tells 25.00 from 25. It explains what is not JSON. */
function asJson({ value, dataset }) {
  if (dataset.json === undefined) return JSON.stringify(value);
  try {
    JSON.parse(value);
    return value;
  } catch {
    return JSON.stringify(value);
  }
}

function newRequest() {
  const filled = controls.filter(({ value }) => value !== "");
  const typed = Object.fromEntries(filled.map(({ dataset, value }) => [dataset.field, value]));
  const url = path.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(typed[field].trim()));
  const own = filled.filter(({ dataset }) => !path.includes(`{${dataset.field}}`));
  if (method === "GET") {
    const query = new URLSearchParams(own.map(({ dataset, value }) => [dataset.field, value]));
    return { url: query.size > 0 ? `${url}?${query}` : url };
  }
  const members = own.map((control) => `"${control.dataset.field}": ${asJson(control)}`);
  if (write !== undefined) {
    // Not randomUUID(), which a page lacks over plain http.
    members.push(`"idempotency_key": "${crypto.getRandomValues(new Uint8Array(16)).toHex()}"`);
  }
  return { url, body: `{${members.join(", ")}}`, typed };
}

/** Undefined if no answer came from the API itself. */
async function answerTo({ url, body }) {
  const headers = { Accept: "application/json" };
  if (apiKey) headers.Authorization = `Bearer ${apiKey.value.trim()}`;
  if (body) headers["Content-Type"] = "application/json";
  try {
    const signal = AbortSignal.timeout(30_000);
    const response = await fetch(url, { method, headers, body, signal });
    const json = await response.json();
    // `error` is the envelope format's place for the problem.
    const problem = response.ok ? undefined : (json.error ?? json);
    return (problem ? problem.error_code : json.meta) && { status: response.status, json, problem };
  } catch {
    return undefined;
  }
}

function isSettled({ status, problem }, isResend) {
  if (!problem) return true;
  if (problem.outcome !== "not_applied") return false;
  // To be turned away at the door says nothing of an earlier try.
  const turnedAway =
    [401, 403].includes(status) || status >= 500 || "retry_after_seconds" in problem;
  return !(isResend && turnedAway);
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const notice = (tone, title, ...lines) =>
  element(
    "div",
    { className: `notice ${tone}` },
    ...[element("strong", {}, title), ...lines].map((line) => element("p", {}, line)),
  );

function verdictOf({ status, json, problem }) {
  if (json.meta?.replayed) return notice("good", `${status} Done earlier, and not done again`);
  if (!problem) return notice("good", `${status} Done`);
  const href = `/errors/${problem.error_code.toLowerCase().replaceAll("_", "-")}`;
  const link = element("a", { href }, "What to do about this error");
  return notice("bad", `${status} ${problem.error_code}`, problem.detail ?? problem.message, link);
}

/** The API's own addresses, such as an error's `type`, become links. An id is kept on one line. */
function wordOf(quoted) {
  const [, text, comma] = quoted.split('"');
  if (!text.startsWith(`${location.origin}/`)) return [element("span", {}, quoted)];
  const pieces = text.split(/(?<=\/)/).flatMap((piece) => [piece, element("wbr")]);
  return ['"', element("a", { href: text }, ...pieces), `"${comma}`];
}

function jsonBlock(json) {
  const parts = JSON.stringify(json, null, 2).split(/(?<=": )("[^"\\\s]+",?)/);
  const nodes = parts.flatMap((part, index) => (index % 2 ? wordOf(part) : part));
  return element("pre", { className: "card" }, ...nodes);
}

function curlBlock({ url, body }) {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const lines = [
    `curl -X ${method} ${quote(location.origin + url)}`,
    apiKey && '-H "Authorization: Bearer $API_KEY"',
    body && '-H "Content-Type: application/json"',
    body && `-d ${quote(body)}`,
  ];
  const command = element("pre", { className: "card" }, lines.filter(Boolean).join(" \\\n  "));
  return element("details", {}, element("summary", {}, "This request, with curl"), command);
}

async function send() {
  const earlier = unsettled();
  const request = earlier ?? newRequest();
  if (write !== undefined) sessionStorage.setItem(NOTE, JSON.stringify(request));
  find("send").disabled = true;
  find("answer").replaceChildren();

  const answer = await answerTo(request);
  if (answer && isSettled(answer, Boolean(earlier))) sessionStorage.removeItem(NOTE);
  showUnsettled();

  const shown = answer
    ? [verdictOf(answer), jsonBlock(answer.json)]
    : [notice("warn", "No answer came", "Check your connection, and send it again.")];
  find("answer").replaceChildren(...shown, curlBlock(request));
  find("answer").focus({ preventScroll: true });
  find("answer").firstChild.scrollIntoView({ block: "nearest" });
}

card.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
// A quick answer can come between the two halves of a double click.
find("send").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
find("forget").addEventListener("click", () => {
  sessionStorage.removeItem(NOTE);
  showUnsettled();
});
find("example")?.addEventListener("click", () => {
  for (const control of controls) control.value = control.dataset.example ?? control.value;
});
if (apiKey) {
  apiKey.value = sessionStorage.getItem("API key") ?? "";
  apiKey.addEventListener("input", () => sessionStorage.setItem("API key", apiKey.value));
}
showUnsettled();
