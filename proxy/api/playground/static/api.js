// Calls the public API. Paths are relative to the page, so under /classes/NAME/ they reach that class.

import { format, parse } from "./json.js";
import { askForKey, keyFor } from "./keys.js";

export class NoKeyError extends Error {}
export class NoSocketError extends Error {}

const dialectOf = (path) => (path.startsWith("api/") ? "faber" : "judge0");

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
  return refusal.error ?? refusal.message ?? Object.entries(refusal).map(([field, causes]) => `${field}: ${causes}`).join("; ");
}

/** A POST if there is a body, or else a GET. Resolves to the reply's JSON, or its text. */
export async function call(path, body) {
  const dialect = dialectOf(path);
  const key = keyFor(dialect);
  const reply = await send(path, body, key);
  if (reply.status !== 401) return contentOf(reply);
  await replaceKey(dialect, key);
  return call(path, body);
}

async function replaceKey(dialect, refused) {
  if (keyFor(dialect) === refused && !(await askForKey(dialect))) throw new NoKeyError("This server needs a key.");
}

async function contentOf(reply) {
  const text = await reply.text();
  const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
  if (!reply.ok) throw new Error(`${isJson ? causeOf(parse(text)) : reply.statusText} (HTTP ${reply.status})`);
  return isJson ? parse(text) : text;
}

/** A browser cannot give a WebSocket a header, so the key goes as a subprotocol. */
const protocolOf = (key) => `key.${encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29")}`;

/** Resolves to an open WebSocket, or to null if `signal` is aborted first. */
export async function connect(path, signal) {
  if (signal.aborted) return null;
  const dialect = dialectOf(path);
  const key = keyFor(dialect);
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"), key ? protocolOf(key) : []);
  await new Promise((resolve) => (socket.onopen = socket.onclose = signal.onabort = resolve));
  if (signal.aborted) return socket.close() ?? null;
  if (socket.readyState === WebSocket.OPEN) return socket;

  // A browser does not tell why a handshake failed, but a plain request meets the same refusal.
  const reply = await send(path, undefined, key);
  if (reply.status === 401) {
    await replaceKey(dialect, key);
    return connect(path, signal);
  }
  if ([403, 429, 502, 503].includes(reply.status)) await contentOf(reply);
  throw new NoSocketError(
    "The terminal needs a WebSocket, and none reached the server. A proxy in between may not be passing upgrades on.",
  );
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
