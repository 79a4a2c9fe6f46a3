// Stores a problem, and replaces another only when its author says so.

import { call } from "../api.js";
import { ask } from "../dialog.js";

const ID = /^(?!(?:\.+|starter|verify)$)[\w.-]{1,100}$/;

export const pathOf = (id) => `api/v1/problems/${id}`;

/** Empty for a name in another alphabet, as two such names would share what is left. */
export function idFrom(name) {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "");
  return /(?![a-z])\p{L}/iu.test(plain) ? "" : (plain.match(/[\w.-]+/g) ?? []).join("-").slice(0, 100);
}

/** This also gets the author's key, before a large body is sent. */
async function currentOf(id, signal) {
  try {
    return await call(`${pathOf(id)}?preview=true`, { asAuthor: true, signal });
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** Resolves to null if the author thinks better of it. */
async function agreedId(id, signal) {
  const field = { label: "Id", value: id };
  if (!ID.test(id)) {
    const text = 'An id has up to 100 letters, digits, dots, _ and -, and is not "starter" or "verify".';
    const chosen = await ask({ title: "The problem needs an id", text, field, action: "Store" });
    return chosen && agreedId(chosen, signal);
  }
  const current = await currentOf(id, signal);
  if (!current) return id;
  const text = `Storing this as ${id} replaces revision ${current.revision} for students. Change the id to keep both.`;
  const chosen = await ask({ title: `${current.title || id} is stored already`, text, field, action: "Store" });
  return chosen === id ? id : chosen && agreedId(chosen, signal);
}

/** `bodyOf` resolves to the problem or its package. Resolves to the server's reply, or to null if nothing was stored. */
export async function store(wantedId, bodyOf, { signal, say }) {
  const id = await agreedId(wantedId, signal);
  if (!id) return null;
  const body = await bodyOf();
  say(`Storing ${id}…`);
  return call(pathOf(id), { method: "PUT", body, asAuthor: true, signal });
}
