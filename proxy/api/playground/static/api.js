// Calls the public API. Paths are relative to the page, so under /classes/NAME/ they reach that class.

import { format, parse } from "./json.js";
import { askForKey, keyFor } from "./keys.js";

export class NoKeyError extends Error {}
export class NoSocketError extends Error {}
export class UnreachableError extends Error {}
export class NoAnswerError extends Error {}

export class RefusalError extends Error {
  constructor(message, status, reply) {
    super(message);
    Object.assign(this, { status, reply });
  }
}

const UNREACHABLE = "The server cannot be reached.";

const dialectOf = (path) => (path.startsWith("api/") ? "faber" : "judge0");

export const needsKey = (path) => keyFor(dialectOf(path)) !== null;

/** A header is bytes, and the server reads them as UTF-8. */
const headerText = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/** Judge0's dialect refuses a submission with a list of complaints for each field. */
function causeOf(refusal) {
  if (Array.isArray(refusal)) return causeOf(refusal[0]);
  const complaints = () => Object.entries(refusal).map(([field, causes]) => `${field}: ${causes}`);
  return refusal.error ?? refusal.message ?? complaints().join("; ");
}

async function send(path, key, { body, method = body ? "POST" : "GET", signal, timeoutMs } = {}) {
  const isFile = body instanceof Blob;
  const headers = key ? { Authorization: headerText(`Bearer ${key}`) } : {};
  if (body) headers["Content-Type"] = isFile ? body.type : "application/json";
  const options = { method, headers, body: isFile ? body : body && format(body) };
  let reply, text;
  try {
    reply = await fetch(path, { ...options, signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : signal });
    text = await reply.text();
  } catch (error) {
    if (error.name === "TimeoutError") throw new NoAnswerError(`No answer came within ${timeoutMs / 1000} seconds.`);
    throw error.name === "AbortError" ? error : new UnreachableError(UNREACHABLE);
  }
  const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
  const content = isJson ? parse(text) : text;
  if (reply.ok) return content;
  if (isJson) throw new RefusalError(causeOf(content), reply.status, content);
  if (reply.status >= 502) throw new UnreachableError(`${UNREACHABLE} A proxy answered with HTTP ${reply.status}.`);
  throw new RefusalError(`The request was refused with HTTP ${reply.status}.`, reply.status);
}

async function replaceKey(role, refused) {
  if (keyFor(role) !== refused || (await askForKey(role))) return;
  throw new NoKeyError(role === "author" ? "This needs an author's key." : "This server needs a key.");
}

/**
 * Resolves to the reply's JSON, or its text. The options are `body`, which is a value or a Blob and makes it a POST,
 * `method`, `signal` or `timeoutMs`, and `asAuthor`.
 */
export async function call(path, options = {}) {
  const role = options.asAuthor ? "author" : dialectOf(path);
  const key = keyFor(role);
  try {
    return await send(path, key, options);
  } catch (error) {
    const wantsAuthor = error.status === 403 && error.message.includes("Send one of AUTHOR_KEY");
    if (error.status !== 401 && !wantsAuthor) throw error;
  }
  await replaceKey(role, key);
  return call(path, options);
}

/** A browser cannot give a WebSocket a header, so the key goes as a subprotocol. */
const protocolOf = (key) => `key.${encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29")}`;

/** Resolves to an open WebSocket, which `signal` closes. */
export async function connect(path, signal) {
  signal.throwIfAborted();
  const dialect = dialectOf(path);
  const key = keyFor(dialect);
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"), key ? protocolOf(key) : []);
  signal.addEventListener("abort", () => socket.close());
  await new Promise((resolve) => (socket.onopen = socket.onclose = resolve));
  signal.throwIfAborted();
  if (socket.readyState === WebSocket.OPEN) return socket;

  // A browser does not tell why a handshake failed, but a plain request meets the same refusal.
  const refusal = await send(path, key, { signal }).catch((error) => error);
  if (refusal.status === 401) {
    await replaceKey(dialect, key);
    return connect(path, signal);
  }
  if (refusal instanceof UnreachableError || [403, 429, 503].includes(refusal.status)) throw refusal;
  throw new NoSocketError(
    "The terminal needs a WebSocket, and none reached the server. A proxy in between may not be passing upgrades on.",
  );
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
