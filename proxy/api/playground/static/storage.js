// The browser's storage, which may be blocked or full. What it does not take is kept until the page is closed.

function storage(name) {
  const unsaved = new Map();
  return {
    get(key) {
      try {
        return unsaved.get(key) ?? window[name].getItem(key);
      } catch {
        return null;
      }
    },

    /** Returns whether the browser took it. */
    set(key, text) {
      try {
        window[name].setItem(key, text);
        unsaved.delete(key);
      } catch {
        unsaved.set(key, text);
      }
      return !unsaved.has(key);
    },
  };
}

export const lasting = storage("localStorage");
export const ofThisTab = storage("sessionStorage");
