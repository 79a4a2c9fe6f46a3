// The tabs. The address's fragment names the view and its problem, so that a reload or a link keeps them.

import { byId } from "./dom.js";

/** Changes the address and nothing else. */
export const noteAddress = (view, id) => history.replaceState(null, "", `#/${view}${id ? `/${id}` : ""}`);

/** Calls `onShow(view, id)` whenever a view is chosen. Returns a function that shows what the address names. */
export function startTabs(onShow) {
  const tabs = [...document.querySelectorAll("[role=tab]")];
  const viewOf = (tab) => tab.getAttribute("aria-controls");

  function select(chosen, id) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(viewOf(tab)).hidden = tab !== chosen;
    }
    onShow(viewOf(chosen), id);
  }

  for (const [index, tab] of tabs.entries()) {
    tab.onclick = () => {
      noteAddress(viewOf(tab));
      select(tab);
    };
    tab.onkeydown = (event) => {
      const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      tabs.at(target % tabs.length).focus();
      document.activeElement.click();
    };
  }

  function followAddress() {
    const [, view, id] = location.hash.split("/");
    select(tabs.find((tab) => viewOf(tab) === view) ?? tabs[0], id);
  }

  addEventListener("hashchange", followAddress);
  return followAddress;
}
