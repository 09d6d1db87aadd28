import { $ } from "./dom.js";

export const about = JSON.parse($("about").textContent);
const unpacked = new Map();

async function unpack(name) {
  const binary = atob($(`block-${name}`).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function block(...places) {
  const name = places.join("-");
  if (!unpacked.has(name)) unpacked.set(name, unpack(name));
  return unpacked.get(name);
}

// The place of the entry with this name, or else of the first.
const placeOf = (names, name) => Math.max(names.indexOf(name), 0);
export const namesOf = (entries) => entries.map((each) => each.name);

async function loadSystem(dataset, name, constraints) {
  const { systems } = about.datasets[dataset];
  const place = placeOf(namesOf(systems), name);
  const variant = placeOf(systems[place].constraints, constraints);
  const trees = await block(dataset, place, variant);
  return { ...systems[place], chosen: systems[place].constraints[variant], trees, scores: () => block(dataset, place) };
}

// The dataset and the one or two systems that the state names.
export async function load(state) {
  const place = placeOf(namesOf(about.datasets), state.dataset);
  const dataset = about.datasets[place];
  const hasOther = namesOf(dataset.systems).includes(state.other);
  return {
    dataset,
    sentences: await block(place),
    system: await loadSystem(place, state.system ?? about.system, state.constraints),
    other: hasOther ? await loadSystem(place, state.other, state.otherConstraints) : null,
  };
}
