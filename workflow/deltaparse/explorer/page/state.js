// The whole view lives in the address, so that links, reloading and Back work.
export const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// A small step, such as a key press, replaces the last entry of the history and adds none.
export function change(changes, { small = false } = {}) {
  const entries = Object.entries({ ...readState(), ...changes }).filter(([, value]) => value !== "" && value !== null);
  history[small ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  dispatchEvent(new Event("changed"));
}
