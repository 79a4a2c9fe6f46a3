// A panel that shows work under way, then its result, and then whether that result is out of date.

import { element, fill, reveal, row } from "./dom.js";
import { note, problem, verdict } from "./results.js";

/**
 * `subject` gives a text that differs whenever the result could. `stop` is a button outside the panel, if it is not to
 * have its own, and `go` takes the focus from that button when the work ends.
 */
export function createPanel(host, { subject = () => "", stop, go }) {
  const atFirst = [...host.children];
  const staleMark = element("p", { className: "stale-mark" }, "Out of date: something has changed since this ran.");
  const stopButton = stop ?? element("button", { className: "small" }, "Stop");
  const stateText = element("span", { className: "state" });
  const state = element("div", { className: "row spread" }, stateText, !stop && stopButton);
  let running = null;
  let shownFor = null;

  function markIfStale() {
    const isStale = !running && shownFor !== null && shownFor !== subject();
    host.classList.toggle("stale", isStale);
    if (!isStale) staleMark.remove();
    else if (!staleMark.isConnected) host.prepend(staleMark);
  }

  function show(content, work = null) {
    if (!work && document.activeElement === stopButton) go?.focus();
    running = work;
    host.style.minHeight = work ? `${Math.min(host.offsetHeight, 400)}px` : ""; // or the page would jump
    host.classList.toggle("busy", Boolean(work));
    stopButton.disabled = !work;
    fill(host, content);
    markIfStale();
  }

  /**
   * Shows `doing`, and then what `work` resolves to. That gets a `signal`, and `say(text, details)` for its progress.
   * Asking again for what is under way does nothing, unless it `restarts`. `inSight` is what to scroll to, if anything.
   */
  async function present(doing, work, { restarts, ifStopped, inSight = host } = {}) {
    if (running?.doing === doing && shownFor === subject() && !restarts) return;
    running?.stopper.abort();
    const mine = { doing, stopper: new AbortController() };
    const { signal } = mine.stopper;

    function say(text, details) {
      if (running !== mine) return;
      stateText.textContent = text;
      if (details && !details.isConnected) host.append(details);
    }

    shownFor = subject();
    show(state, mine);
    say(doing);
    if (inSight) reveal(inSight);
    const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
    const ending = await Promise.race([stopped, work({ signal, say }).catch((error) => problem(error.message))]);
    if (running !== mine) return;
    show(signal.aborted ? [row(verdict("Stopped", "warn")), ifStopped && note(ifStopped)] : ending);
    if (inSight) reveal(host);
  }

  function clear() {
    running?.stopper.abort();
    shownFor = null;
    show(atFirst);
  }

  stopButton.onclick = () => running?.stopper.abort();
  return { present, markIfStale, clear };
}
