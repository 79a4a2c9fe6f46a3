// The keys of this tab. Each class may have its own, and within a class so may each dialect, and its authors.

import { ask } from "./dialog.js";
import { BASE, CLASS } from "./place.js";
import { ofThisTab } from "./storage.js";

const SETTINGS = {
  faber: "API_KEY (or AUTHN_TOKEN, if only that is set)",
  judge0: "AUTHN_TOKEN (or API_KEY, if only that is set)",
  author: "AUTHOR_KEY",
};
const stored = (role) => ofThisTab.get(`key ${role} ${BASE}`);

/** One key often opens several kinds of route, so each stands in for the others. */
export const keyFor = (role) => stored(role) ?? stored("judge0") ?? stored("faber") ?? stored("author");

async function question(role) {
  const refused = keyFor(role) ? "The key was refused for this request. " : "";
  const key = await ask({
    title: `${CLASS ? `The class ${CLASS}` : "This server"} needs ${role === "author" ? "an author's" : "a"} key`,
    text: `${refused}Enter a key from the server's ${SETTINGS[role]}.`,
    field: { label: "Key", type: "password" },
    note: "It is kept until you close this tab.",
    action: "Use this key",
  });
  if (key !== null) ofThisTab.set(`key ${role} ${BASE}`, key);
  return key !== null;
}

let asking = null;

/** Resolves to whether a key was given. Requests that are refused together share one question. */
export const askForKey = (role) => (asking ??= question(role).finally(() => (asking = null)));
