// The first system's scores for the open sentence, and what lies behind one pair. It is one stop for the Tab key.
import { goldEdges, has } from "./analysis.js";
import { $, clamp, make } from "./dom.js";
import { change } from "./state.js";

// In pixels: the room for the words beside the matrix, and the smallest cell beside which they can be read.
const [LABELS, READABLE] = [100, 12];
let drawn = null;

function scoreAt(values, size, row, column) {
  const [a, b] = [Math.min(row, column), Math.max(row, column)];
  return a === b ? Number.NaN : values[a * size - (a * (a + 1)) / 2 + b - a - 1];
}

const edgeAt = ({ scored }, row, column) => [scored[Math.min(row, column)], scored[Math.max(row, column)]];

function drawCells(sentence, tree, values) {
  const known = values.filter(Number.isFinite).sort((a, b) => a - b);
  const [low, high, gold] = [known[0], known.at(-1), goldEdges(sentence).map(({ edge }) => edge)];
  const label = (word) => make("th", {}, make("div", {}, word === undefined ? "" : sentence.words[word]));
  const cell = (row, column) => {
    const [score, edge] = [scoreAt(values, sentence.scored.length, row, column), edgeAt(sentence, row, column)];
    const shade = (score - low) / (high - low || 1);
    const style = Number.isFinite(score)
      ? `background: hsl(202 80% ${96 - 72 * shade}%); color: ${shade > 0.55 ? "white" : "black"}`
      : "";
    const attributes = { id: `cell-${row}-${column}`, role: "gridcell", class: has(gold, edge) ? "gold" : "", style };
    return make("td", attributes, has(tree.edges, edge) ? "•" : "");
  };
  const rows = sentence.scored.map((word, row) =>
    make("tr", {}, label(word), ...sentence.scored.map((_, column) => cell(row, column))),
  );
  $("heatmap").replaceChildren(
    make("thead", {}, make("tr", {}, label(), ...sentence.scored.map(label))),
    make("tbody", {}, ...rows),
  );
  $("frame").dir = sentence.rtl ? "rtl" : "ltr";
  [$("low").textContent, $("high").textContent] = [low, high];
}

function explain(sentence, [i, j], score, evidence, why) {
  const [first, second, substitutes] = [sentence.words[i], sentence.words[j], evidence?.[`${i},${j}`]];
  const word = (text) => make("bdi", {}, text);
  const heading = ["Substitutes for “", word(first), "” that moved “", word(second), "” most (KL divergence):"];
  const title = make("h3", {}, word(first), " – ", word(second));
  if (!Number.isFinite(score)) {
    const reason =
      i === j ? "A word has no score with itself." : "These words are further apart than the scorer looks.";
    $("pair").replaceChildren(title, make("p", {}, reason));
    return;
  }
  $("pair").replaceChildren(
    title,
    make("p", {}, `Score: ${score}`),
    make("p", {}, ...(substitutes ? heading : [why || "No substitutes were stored for this pair."])),
    make("ol", {}, ...(substitutes ?? []).map(([text, effect]) => make("li", {}, word(text), ` (${effect})`))),
  );
}

function listen(sentence, chosen) {
  const last = sentence.scored.length - 1;
  const choose = (row, column) => change({ pair: `${clamp(row, 0, last)}-${clamp(column, 0, last)}` }, { small: true });
  $("heatmap").onclick = ({ target }) =>
    target.id.startsWith("cell-") && choose(...target.id.split("-").slice(1).map(Number));
  $("frame").onkeydown = (event) => {
    const right = sentence.rtl ? -1 : 1;
    const step = { ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, right], ArrowLeft: [0, -right] }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(...(chosen ? [chosen[0] + step[0], chosen[1] + step[1]] : [0, 1]));
  };
}

// Without a zoom in the state, the matrix fits its room if its words can still be read.
function cellSize(size, zoom) {
  const isBeside = getComputedStyle($("beside")).flexDirection === "row";
  const room = Math.min(
    $("beside").clientWidth - (isBeside ? $("pair").offsetWidth + 16 : 0),
    innerHeight * (isBeside ? 0.7 : 0.55),
  );
  const fitting = Math.min(Math.floor((room - LABELS) / size), 30);
  return clamp(Number(zoom) || (zoom === "fit" ? fitting : Math.max(fitting, READABLE)), 3, 40);
}

export function drawMatrix(sentence, system, tree, { scores, evidence }, state) {
  const [values, size] = [scores.split(" ").map(Number.parseFloat), sentence.scored.length];
  $("scores").hidden = !values.some(Number.isFinite);
  const whyNone = size < 2 ? "This sentence has no pair of words to score." : system.whyNoScores;
  $("whose").textContent = $("scores").hidden ? tree && whyNone : `The scores of ${system.name}`;
  if ($("scores").hidden) return;
  if (drawn !== tree) drawCells(sentence, tree, values);
  drawn = tree;
  $("zoom").value = cellSize(size, state.zoom);
  $("heatmap").style.setProperty("--cell", `${cellSize(size, state.zoom)}px`);

  const cell = $(`cell-${state.pair}`);
  const chosen = cell && state.pair.split("-").map(Number);
  const before = $("heatmap").querySelector('[aria-selected="true"]');
  before?.removeAttribute("aria-selected");
  listen(sentence, chosen);
  if (!cell) {
    $("pair").replaceChildren(make("p", { class: "key" }, "Choose a cell to see its score, and the words behind it."));
    return;
  }
  cell.setAttribute("aria-selected", true);
  $("frame").setAttribute("aria-activedescendant", cell.id);
  explain(sentence, edgeAt(sentence, ...chosen), scoreAt(values, size, ...chosen), evidence, system.whyNoEvidence);
  if (cell === before) return;
  for (const element of [cell, $("pair")]) element.scrollIntoView({ block: "nearest", inline: "nearest" });
}
