// Calls the public API. Paths are relative to the page, so under /classes/NAME/ they reach that class.

import { format, parse } from "./json.js";
import { askForKey, keyFor } from "./keys.js";

export class NoKeyError extends Error {}

const dialectOf = (path) => (path.startsWith("api/v1/") ? "faber" : "judge0");

export const needsKey = (path) => keyFor(dialectOf(path)) !== null;

/** A header is bytes, and the server reads them as UTF-8. */
const headerText = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function send(path, body, key) {
  const headers = key ? { Authorization: headerText(`Bearer ${key}`) } : {};
  if (body) headers["Content-Type"] = "application/json";
  try {
    return await fetch(path, { method: body ? "POST" : "GET", headers, body: body && format(body) });
  } catch {
    throw new Error("The server cannot be reached.");
  }
}

/** Judge0's dialect refuses a submission with a list of complaints for each field. */
function causeOf(refusal) {
  if (Array.isArray(refusal)) return causeOf(refusal[0]);
  return refusal.error ?? Object.entries(refusal).map(([field, causes]) => `${field}: ${causes}`).join("; ");
}

/** A POST if there is a body, or else a GET. Resolves to the reply's JSON, or its text. */
export async function call(path, body) {
  const dialect = dialectOf(path);
  const key = keyFor(dialect);
  const reply = await send(path, body, key);
  if (reply.status === 401) {
    if (keyFor(dialect) !== key || (await askForKey(dialect))) return call(path, body);
    throw new NoKeyError("This server needs a key.");
  }
  const text = await reply.text();
  const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
  if (!reply.ok) throw new Error(`${isJson ? causeOf(parse(text)) : reply.statusText} (HTTP ${reply.status})`);
  return isJson ? parse(text) : text;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
