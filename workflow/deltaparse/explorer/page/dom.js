// Users' text enters the page as text nodes, except in drawing.js, which escapes it.
export const $ = (id) => document.getElementById(id);

export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

// Fill a menu. `blank` labels a first choice that stands for none.
export function offer(id, values, chosen, blank, labels = values) {
  const options = values.map((value, at) => make("option", { value }, String(labels[at])));
  $(id).replaceChildren(...(blank ? [make("option", { value: "" }, blank)] : []), ...options);
  $(id).value = values.map(String).includes(chosen) ? chosen : "";
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
