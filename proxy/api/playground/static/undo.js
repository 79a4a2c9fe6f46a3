// Removing things, and taking that back.

import { element, fill, smallButton } from "./dom.js";

/** The second click of a double click would land on whatever has taken the place of the first one's target. */
export const singleClick = (action) => (event) => event.detail < 2 && action();

const leaveFocus = (event) => event.preventDefault();

export const removeButton = (what, remove) =>
  element(
    "button",
    { className: "small remove", ariaLabel: `Remove ${what}`, onclick: singleClick(remove), onmousedown: leaveFocus },
    "×",
  );

/** Offers are undone last first. An edit has to withdraw them, as undoing would lose it. `home` then gets the focus. */
export function createUndoBar(host, home) {
  let offers = [];

  function draw() {
    const hadFocus = host.contains(document.activeElement);
    const undo = smallButton("Undo", singleClick(undoLast));
    const dismiss = element("button", { className: "small", ariaLabel: "Dismiss", onclick: withdraw }, "×");
    fill(host, offers.length > 0 && [element("span", {}, offers.at(-1).text), undo, dismiss]);
    if (offers.length) undo.focus();
    else if (hadFocus) home.focus({ preventScroll: true });
  }

  function undoLast() {
    const [earlier, last] = [offers.slice(0, -1), offers.at(-1)];
    last.undo();
    offers = earlier;
    draw();
  }

  function withdraw() {
    offers = [];
    draw();
  }

  /** Runs `action`, which as an edit may withdraw the earlier offers, and offers them again with `undo`. */
  function offer(text, action, undo) {
    const earlier = offers;
    action();
    offers = [...earlier, { text, undo }];
    draw();
  }

  return { offer, withdraw };
}
