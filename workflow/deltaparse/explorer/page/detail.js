// The open sentence: each system's tree over the gold one.
import { goldEdges, has, hits, lacks } from "./analysis.js";
import { about } from "./data.js";
import { $, counted, make } from "./dom.js";
import { predictedArcs, toSvg } from "./drawing.js";
import { saveButtons } from "./saving.js";

const KINDS = {
  right: "right",
  mislabelled: "with the right head and the wrong relation",
  reversed: "found, but pointing the wrong way",
  wrong: "wrong",
};
const GOLD_KINDS = { gold: "gold edge that was found", missed: "gold edge that was missed" };

function sample(look, meaning) {
  const item = make("span", {});
  item.innerHTML = `<svg width="26" height="8"><path d="M0 4H26" ${look}/></svg> `;
  item.append(meaning);
  return item;
}

// It has only the kinds of line that are on screen.
function drawKey(hasGold) {
  const meanings = Object.entries({ ...KINDS, ...GOLD_KINDS, ...(hasGold ? {} : { right: "the system's arc" }) });
  const items = meanings
    .filter(([kind]) => $("trees").querySelector(`path.${kind}`))
    .map(([kind, meaning]) => {
      const [colour, dashes] = about.looks[kind];
      return sample(`stroke="#${colour}" stroke-width="2" stroke-dasharray="${dashes}"`, meaning);
    });
  if ($("trees").querySelector(".differs"))
    items.push(sample('stroke="#FBE98A" stroke-width="6"', "not in the other tree"));
  $("key").replaceChildren(...items);
}

function tally(sentence, tree) {
  const [arcs, gold] = [predictedArcs(sentence, tree), goldEdges(sentence)];
  if (!gold.length) return "";
  const counts = Object.entries(KINDS).flatMap(([kind, meaning]) => {
    const count = arcs.filter((arc) => arc.kind === kind && arc.start !== arc.end).length;
    return count ? [`${count} ${meaning}`] : [];
  });
  const found = gold.filter(({ edge }) => has(tree.edges, edge)).length;
  const root = arcs.find((arc) => arc.start === arc.end);
  const aboutRoot = root ? ` The root, which is no edge, is ${root.kind === "wrong" ? "wrong" : "right"}.` : "";
  return `Finds ${found} of ${counted(gold.length, "gold edge")}. Arcs above the words: ${counts.join("; ")}.${aboutRoot}`;
}

function figureOf({ dataset, sentences }, number, system, rival) {
  const [sentence, tree] = [sentences[number], system.trees[number]];
  const title = make("strong", {}, `${system.name} (${system.chosen})`);
  if (!tree) return make("figure", {}, make("figcaption", {}, title), "It has no tree for this sentence.");
  const picture = make("div", { dir: sentence.rtl ? "rtl" : "ltr", tabindex: 0, "aria-label": "Tree" });
  picture.innerHTML = toSvg(sentence, tree, (edge) => rival && lacks(tree, rival, edge));
  picture.firstChild.style.direction = "ltr";
  const buttons = saveButtons([dataset.name, system.name, system.chosen, number + 1].join("_"), sentence, tree);
  const caption = make("figcaption", {}, title, ...buttons, make("p", { class: "tally" }, tally(sentence, tree)));
  return make("figure", {}, caption, picture);
}

// Two trees may differ in width, so they keep the same share of their way.
function scrollTogether(pictures) {
  const way = (picture) => picture.scrollWidth - picture.clientWidth;
  let follower = null;
  for (const [at, picture] of pictures.entries()) {
    picture.onscroll = () => {
      const [other, isEcho] = [pictures[1 - at], follower === picture];
      follower = null;
      if (isEcho || !other) return;
      const before = other.scrollLeft;
      other.scrollLeft = (picture.scrollLeft / way(picture)) * way(other);
      if (other.scrollLeft !== before) follower = other;
    };
  }
}

function markHits(words) {
  for (const picture of $("trees").querySelectorAll("figure > div")) {
    for (const [at, word] of picture.querySelectorAll(".word").entries()) word.classList.toggle("hit", words.has(at));
    const [hit, frame] = [picture.querySelector(".hit")?.getBoundingClientRect(), picture.getBoundingClientRect()];
    if (hit && (hit.left < frame.left || hit.right > frame.right)) {
      picture.scrollLeft += hit.left - frame.left - frame.width / 2;
    }
  }
}

let shown = "";

export function drawTrees(data, number, isListed, state) {
  const { dataset, sentences, system, other } = data;
  const sentence = sentences[number];
  $("heading").textContent = `Sentence ${number + 1}: ${sentence.id}${isListed ? "" : " (the filters leave it out)"}`;
  const wanted = JSON.stringify([dataset.name, number, system.name, system.chosen, other?.name, other?.chosen]);
  if (wanted !== shown) {
    const figures = [figureOf(data, number, system, other?.trees[number])];
    if (other) figures.push(figureOf(data, number, other, system.trees[number]));
    $("trees").replaceChildren(...figures);
    scrollTogether([...$("trees").querySelectorAll("figure > div")]);
    drawKey(sentence.heads);
  }
  shown = wanted;
  markHits(hits(sentence, state));
}
