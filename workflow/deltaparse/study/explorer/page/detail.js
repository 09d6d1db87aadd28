// The open sentence: each system's tree over the gold one.
import { lacks } from "./analysis.js";
import { $, make } from "./dom.js";
import { toSvg } from "./drawing.js";
import { saveButtons } from "./saving.js";

function figureOf(sentence, number, system, rival) {
  const tree = system.trees[number];
  const title = make("strong", {}, `${system.name} (${system.chosen})`);
  if (!tree) return make("figure", {}, make("figcaption", {}, title), "It has no tree for this sentence.");
  const picture = make("div", { dir: sentence.rtl ? "rtl" : "ltr" });
  picture.innerHTML = toSvg(sentence, tree, (edge) => rival && lacks(tree, rival, edge));
  picture.firstChild.style.direction = "ltr";
  return make(
    "figure",
    {},
    make("figcaption", {}, title, ...saveButtons(`${system.name}-${number + 1}`, sentence, tree)),
    picture,
  );
}

let shown = "";

export function drawTrees({ dataset, sentences, system, other }, number, isListed) {
  const sentence = sentences[number];
  $("heading").textContent = `Sentence ${number + 1}: ${sentence.id}${isListed ? "" : " (the filters leave it out)"}`;
  const wanted = JSON.stringify([dataset.name, number, system.name, system.chosen, other?.name, other?.chosen]);
  if (wanted === shown) return;
  shown = wanted;
  const figures = [figureOf(sentence, number, system, other?.trees[number])];
  if (other) figures.push(figureOf(sentence, number, other, system.trees[number]));
  $("trees").replaceChildren(...figures);
}
