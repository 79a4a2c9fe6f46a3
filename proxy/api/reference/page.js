// Sends a route's form to this server, or copies it as a command. Keys stay in their fields, and are never stored.

const SHOWN_CHARACTERS = 20000;
const keys = document.getElementById("key-fields");
const base = location.origin + location.pathname.replace(/\/docs\/?$/, "");

/** The fields that a route's reply fills in, for the routes that read what it made. */
const CARRIED = {
  createSubmission: ["[name=token]", (reply) => reply.token],
  createBatch: ["[name=tokens]", (reply) => reply.flatMap((each) => each.token ?? []).join()],
  uploadFile: ["#downloadFile [name=id], #deleteFile [name=id]", (reply) => reply.file_id],
  submitToProblem: ["[name=sid]", (reply) => reply.id],
};

function requestOf(form) {
  const query = new URLSearchParams();
  let path = form.dataset.path;
  for (const { name, value, dataset } of form.querySelectorAll("[data-in]")) {
    if (dataset.in === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value) query.set(name, value);
  }
  const search = String(query).replaceAll("%2C", ",");
  return {
    method: form.dataset.method,
    url: base + path + (search && `?${search}`),
    json: form.querySelector("textarea")?.value,
    file: form.querySelector("[type=file]")?.files[0],
    keyFields: form.dataset.schemes.split(" ").filter(Boolean).map((name) => keys.querySelector(`[name=${name}]`)),
  };
}

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A command names a variable in place of each key, so it can be shared. */
function commandOf({ method, url, json, file, keyFields }) {
  const lines = [`curl -sS ${method === "GET" ? "" : `-X ${method} `}${quoted(url)}`];
  for (const { dataset } of keyFields) lines.push(`-H ${quoted(`${dataset.header}: ${dataset.prefix}`)}"$${dataset.variable}"`);
  if (json !== undefined) lines.push("-H 'Content-Type: application/json'", `--data-raw ${quoted(json)}`);
  if (file) lines.push(`-F ${quoted(`file=@"${file.name.replace(/["\\]/g, "\\$&")}"`)}`);
  return lines.join(" \\\n  ");
}

function fetched({ method, url, json, file, keyFields }, signal) {
  const headers = json === undefined ? {} : { "Content-Type": "application/json" };
  // Every route reads a Bearer key, and one that needs no key may show an author more.
  for (const { value, dataset } of [keys.querySelector("[name=bearer]"), ...keyFields]) {
    const bytes = new TextEncoder().encode(dataset.prefix + value.trim());
    if (value.trim()) headers[dataset.header] = String.fromCharCode(...bytes);
  }
  const upload = new FormData();
  if (file) upload.set("file", file);
  return fetch(url, { method, headers, signal, body: file ? upload : json, cache: "no-store" });
}

/** Numbers keep every digit. */
function indented(json) {
  const exact = (_, value, context) => (typeof value === "number" && JSON.rawJSON?.(context.source)) || value;
  try {
    return JSON.stringify(JSON.parse(json, exact), null, 2);
  } catch {
    return json;
  }
}

function show(form, heading, text = "") {
  const result = form.querySelector(".result");
  result.hidden = false;
  result.querySelector("h4").textContent = heading;
  result.querySelector("pre").textContent = text;
  result.scrollIntoView({ block: "nearest" });
}

function excerptOf(text) {
  const more = text.length - SHOWN_CHARACTERS;
  return more > 0 ? `${text.slice(0, SHOWN_CHARACTERS)}\n… and ${more.toLocaleString("en")} more characters` : text;
}

async function send(form, signal) {
  show(form, "Waiting for the reply…");
  let reply, text;
  try {
    reply = await fetched(requestOf(form), signal);
    text = await reply.text();
  } catch (error) {
    return signal.aborted || show(form, "No reply came", error.message);
  }
  const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
  show(form, `Reply: ${reply.status} ${reply.statusText}`, excerptOf(isJson ? indented(text) : text));
  if (reply.status === 401 && !keys.open) keys.showModal();
  if (reply.ok && form.parentElement.id in CARRIED) {
    const [selector, valueOf] = CARRIED[form.parentElement.id];
    const value = valueOf(JSON.parse(text));
    if (value) for (const field of document.querySelectorAll(selector)) field.value = value;
  }
}

async function copy(form) {
  const command = commandOf(requestOf(form));
  try {
    await navigator.clipboard.writeText(command);
    show(form, "Copied", command);
  } catch {
    // There is no clipboard on plain HTTP, but for localhost.
    show(form, "Copy this command", command);
    getSelection().selectAllChildren(form.querySelector(".result pre"));
  }
}

for (const form of document.querySelectorAll("article form")) {
  let latest;
  form.querySelector(".keys").onclick = () => keys.showModal();
  form.onsubmit = (event) => {
    event.preventDefault();
    latest?.abort();
    latest = new AbortController();
    if (event.submitter?.value === "copy") copy(form);
    else send(form, latest.signal);
  };
}
