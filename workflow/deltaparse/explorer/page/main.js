// Draws the page from the state, and turns the controls into changes of it.
import { goldEdges, matching, orderOf } from "./analysis.js";
import { about, load, namesOf } from "./data.js";
import { drawTrees } from "./detail.js";
import { $, offer } from "./dom.js";
import { drawCount, drawList, drawRelations } from "./list.js";
import { drawMatrix } from "./matrix.js";
import { change, readState, stale } from "./state.js";

// What no longer holds once a control changes.
const RESETS = {
  dataset: {
    sentence: null,
    pair: null,
    constraints: null,
    otherConstraints: null,
    relation: null,
    tag: null,
    length: null,
  },
  system: { constraints: null },
  other: { otherConstraints: null },
  ...Object.fromEntries(["sort", "search", "whole"].map((id) => [id, { sentence: null, pair: null }])),
};
let turn = 0;
// Whether a control was just changed. The open sentence then stays only if it is still in the list.
let isChoosing = false;

// What the address asks for and the page lacks.
function drawNotices({ dataset, sentences, system, other }, state) {
  const notices = [];
  const shownBy = {
    dataset: ["dataset", dataset.name],
    system: [`system on ${dataset.name}`, system.name],
    constraints: [`constraint set for ${system.name}`, system.chosen],
    other: [`system on ${dataset.name}`, other?.name],
    otherConstraints: [`constraint set for ${other?.name}`, other ? other.chosen : state.otherConstraints],
    ...Object.fromEntries(["relation", "tag", "length"].map((id) => [id, [`${id} in ${dataset.name}`, $(id).value]])),
    sentence: [`sentence in ${dataset.name}`, sentences[state.sentence - 1] && state.sentence],
  };
  stale.clear();
  for (const [key, [kind, shown]] of Object.entries(shownBy)) {
    if (!state[key] || state[key] === shown) continue;
    notices.push(`“${state[key]}” is no ${kind}${shown ? `, so this is ${shown}` : ""}.`);
    stale.add(key);
  }
  if (!other && (state.error === "differ" || state.sort === "disagreement")) {
    notices.push("To see where two systems disagree, choose one under “Against”.");
  }
  $("notices").textContent = notices.join(" ");
}

function drawControls(data, state) {
  const { dataset, sentences, system, other } = data;
  offer(
    "dataset",
    namesOf(about.datasets),
    dataset.name,
    null,
    about.datasets.map(({ label }) => label),
  );
  offer("system", namesOf(dataset.systems), system.name);
  offer("constraints", system.constraints, system.chosen);
  offer("other", namesOf(dataset.systems), other?.name, "none");
  offer("otherConstraints", other?.constraints ?? [], other?.chosen);
  $("otherConstraints").disabled = !other;
  const edges = sentences.flatMap(goldEdges);
  for (const kind of ["relation", "tag", "length"]) {
    const values = [...new Set(edges.map((each) => each[kind]))].sort((a, b) => (a < b ? -1 : 1));
    offer(kind, values, state[kind], "any");
  }
  for (const id of ["search", "words", "error"]) {
    if ($(id).value !== (state[id] ?? "")) $(id).value = state[id] ?? "";
  }
  $("sort").value = orderOf(data, state);
  $("whole").checked = Boolean(state.whole);
}

async function draw() {
  const [own, state] = [++turn, readState()];
  document.body.setAttribute("aria-busy", true);
  const data = await load(state);
  const stored = await data.system.scores();
  if (own !== turn) return;
  const matches = matching(data, state);
  const listed = matches.filter(({ isListed }) => isListed);
  const isLeftOut = state.sentence && !listed.some((each) => each.number === state.sentence - 1);
  const mustMove = isChoosing && isLeftOut;
  isChoosing = false;
  if (mustMove) return change({ sentence: null, pair: null }, { small: true });
  const number = data.sentences[state.sentence - 1] ? state.sentence - 1 : listed[0]?.number;
  drawControls(data, state);
  drawNotices(data, state);
  drawCount(matches, listed, data);
  drawList(listed, data, number);
  drawRelations(state.relation ? matching(data, { ...state, relation: null }) : matches, data, state);
  $("detail").hidden = number === undefined;
  if (number !== undefined) {
    const isListed = listed.some((each) => each.number === number);
    drawTrees(data, number, isListed, state);
    const scores = { scores: stored.scores[number] ?? "", evidence: stored.evidence[number] };
    drawMatrix(data.sentences[number], data.system, data.system.trees[number], scores, state);
  }
  document.body.setAttribute("aria-busy", false);
}

for (const form of [$("controls"), $("filters")]) {
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const small = target.tagName === "INPUT" && target.id in readState();
    const value = target.type === "checkbox" && !target.checked ? null : target.value;
    // In a sorted list, any choice gives a new ranking, which is read from its top.
    const toTheTop = $("sort").value === "order" ? {} : { sentence: null, pair: null };
    isChoosing = true;
    change({ [target.id]: value, ...RESETS[target.id], ...toTheTop }, { small });
  };
}
$("zoom").oninput = () => change({ zoom: $("zoom").value }, { small: true });
$("fit").onclick = () => change({ zoom: "fit" }, { small: true });
if (about.datasets.length) {
  for (const event of ["changed", "popstate", "resize"]) addEventListener(event, draw);
  draw();
} else {
  $("count").textContent = "There are no trees to show.";
}
