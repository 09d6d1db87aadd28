// Draws the page from the state, and turns the controls into changes of it.
import { goldEdges, matching } from "./analysis.js";
import { about, load, namesOf } from "./data.js";
import { drawTrees } from "./detail.js";
import { $, offer } from "./dom.js";
import { drawCount, drawList, drawRelations } from "./list.js";
import { drawMatrix } from "./matrix.js";
import { change, readState } from "./state.js";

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
};
let [turn, openSentence] = [0, null];

function drawControls({ dataset, sentences, system, other }, state) {
  offer("dataset", namesOf(about.datasets), dataset.name);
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
  for (const id of ["search", "words", "error", "sort"]) {
    if ($(id).value !== (state[id] ?? "")) $(id).value = state[id] ?? "";
  }
}

async function draw() {
  const [own, state] = [++turn, readState()];
  document.body.setAttribute("aria-busy", true);
  const data = await load(state);
  const stored = await data.system.scores();
  if (own !== turn) return;
  const matches = matching(data, state);
  const number = data.sentences[state.sentence - 1] ? state.sentence - 1 : matches[0]?.number;
  openSentence = number === undefined ? null : number + 1;
  drawControls(data, state);
  drawCount(matches, data);
  drawList(matches, data, number);
  drawRelations(matches, data);
  $("detail").hidden = number === undefined;
  if (number !== undefined) {
    drawTrees(
      data,
      number,
      matches.some((each) => each.number === number),
    );
    const scores = { scores: stored.scores[number] ?? "", evidence: stored.evidence[number], why: data.system.why };
    drawMatrix(data.sentences[number], data.system.trees[number], scores, state);
  }
  document.body.setAttribute("aria-busy", false);
}

for (const form of [$("controls"), $("filters")]) {
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const small = target.tagName === "INPUT" && target.id in readState();
    change({ sentence: openSentence, [target.id]: target.value, ...RESETS[target.id] }, { small });
  };
}
$("zoom").oninput = () => change({ zoom: $("zoom").value }, { small: true });
$("fit").onclick = () => change({ zoom: null }, { small: true });
if (about.datasets.length) {
  for (const event of ["changed", "popstate", "resize"]) addEventListener(event, draw);
  draw();
} else {
  $("count").textContent = "There are no trees to show.";
}
