// The whole view lives in the address, so that links, reloading and Back work.
export const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The keys of the address that name something which the page lacks. The next change drops them.
export const stale = new Set();

// A small step, such as a key press, replaces the last entry of the history and adds none. It never replaces the
// entry that a link opened, which has no state, so that Back leads to the view that was sent.
export function change(changes, { small = false } = {}) {
  const kept = Object.entries(readState()).filter(([key]) => !stale.has(key));
  const wanted = Object.entries({ ...Object.fromEntries(kept), ...changes });
  const address = new URLSearchParams(wanted.filter(([, value]) => value !== "" && value !== null));
  stale.clear();
  history[small && history.state ? "replaceState" : "pushState"]({}, "", `#${address}`);
  dispatchEvent(new Event("changed"));
}
