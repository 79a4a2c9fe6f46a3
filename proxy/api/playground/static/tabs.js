// The tabs. The address's fragment names the view, so that a reload or a link keeps it.

import { byId } from "./dom.js";

export function startTabs(onShow) {
  const tabs = [...document.querySelectorAll("[role=tab]")];
  const viewOf = (tab) => tab.getAttribute("aria-controls");

  function select(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(viewOf(tab)).hidden = tab !== chosen;
    }
    onShow(viewOf(chosen));
  }

  for (const [index, tab] of tabs.entries()) {
    tab.onclick = () => {
      history.replaceState(null, "", `#/${viewOf(tab)}`);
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
  window.onhashchange = () => select(tabs.find((tab) => location.hash === `#/${viewOf(tab)}`) ?? tabs[0]);
  window.onhashchange();
}
