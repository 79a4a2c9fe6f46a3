// The keys of this tab. Each class may have its own, and within a class so may each dialect.

import { byId } from "./dom.js";

const SETTINGS = {
  faber: "API_KEY (or AUTHN_TOKEN, if only that is set)",
  judge0: "AUTHN_TOKEN (or API_KEY, if only that is set)",
};
const stored = (dialect) => sessionStorage.getItem(`key ${dialect} ${location.pathname}`);

/** Most servers have one key for both dialects, so either stands in for the other. */
export const keyFor = (dialect) => stored(dialect) ?? stored("judge0") ?? stored("faber");

let asking = null;

/** Resolves to whether a key was given. Requests that are refused together share one question. */
export function askForKey(dialect) {
  const dialog = byId("key-dialog");
  asking ??= new Promise((resolve) => {
    const refused = keyFor(dialect) ? "The key was refused for this request. " : "";
    byId("key-reason").textContent = `${refused}Enter a key from the server's ${SETTINGS[dialect]}.`;
    dialog.returnValue = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) sessionStorage.setItem(`key ${dialect} ${location.pathname}`, byId("key").value.trim());
      byId("key").value = "";
      asking = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return asking;
}
