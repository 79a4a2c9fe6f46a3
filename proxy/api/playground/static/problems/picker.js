// The list of stored problems, of which a view shows one.

import { call } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { note, problem } from "../results.js";
import { noteAddress } from "../tabs.js";

/**
 * `load(id)` resolves to a problem, and `show` gets it, or null if there is none to show. Returns a function that
 * lists the problems again, and opens the one with its `id`, or else the one that is open.
 */
export function createPicker(view, { load, show, ifNone }) {
  const select = byId(`${view}-problem`);
  let newest;

  async function open(find) {
    const turn = (newest = Symbol());
    let [found, instead] = [null, note(ifNone)];
    try {
      const id = await find();
      if (id) found = await load(id);
    } catch (error) {
      instead = problem(error.message);
    }
    if (turn !== newest) return;
    if (found && !byId(view).hidden) noteAddress(view, found.id);
    if (!found) fill(byId(`${view}-about`), instead);
    show(found);
  }

  async function listed(id) {
    const { problems } = await call("api/v1/problems");
    const [before, has] = [select.value, (wanted) => problems.some((each) => each.id === wanted)];
    const labelOf = ({ id, title }) => (title && title !== id ? `${title} (${id})` : id);
    fill(
      select,
      problems.map((each) => element("option", { value: each.id }, labelOf(each))),
    );
    select.disabled = !problems.length;
    if (id || has(before)) select.value = id || before;
    if (id && !has(id)) throw new Error(`No problem is stored as ${id}.`);
    return select.value;
  }

  select.oninput = () => open(async () => select.value);
  return (id) => open(() => listed(id));
}
