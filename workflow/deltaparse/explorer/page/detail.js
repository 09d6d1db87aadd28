// The open sentence: each system's tree over the gold one.
import { chosenEdges, differs, goldEdges, has, isFiltered, isRoot, predictedArcs, span } from "./analysis.js";
import { about } from "./data.js";
import { $, counted, make } from "./dom.js";
import { BANDS, toSvg } from "./drawing.js";
import { saveButtons } from "./saving.js";
import { hits } from "./search.js";

const KINDS = {
  right: "right",
  mislabelled: "with the right head and the wrong relation",
  reversed: "found, but pointing the wrong way",
  wrong: "wrong",
};
const GOLD_KINDS = { gold: "gold edge that was found", missed: "gold edge that was missed", root: "gold root" };
const BAND_MEANINGS = { differs: "not in the other tree", chosen: "chosen by the filters" };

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
  for (const [band, [colour]] of Object.entries(BANDS)) {
    if ($("trees").querySelector(`.${band}`))
      items.push(sample(`stroke="#${colour}" stroke-width="6"`, BAND_MEANINGS[band]));
  }
  const percent = [...$("trees").querySelectorAll(".label")]
    .map((label) => label.textContent.match(/\d+%$/))
    .find(Boolean);
  if (percent) items.push(make("span", {}, `${percent[0]} is the probability that the system gives to that head`));
  $("key").replaceChildren(...items);
}

function tally(sentence, tree) {
  const [arcs, gold] = [predictedArcs(sentence, tree), goldEdges(sentence)];
  if (!gold.length) return "";
  const counts = Object.entries(KINDS).flatMap(([kind, meaning]) => {
    const count = arcs.filter((arc) => arc.kind === kind && !isRoot(arc)).length;
    return count ? [`${count} ${meaning}`] : [];
  });
  const found = gold.filter(({ edge }) => has(tree.edges, edge)).length;
  const root = arcs.find(isRoot);
  const aboutRoot = root ? ` The root, which is no edge, is ${root.kind === "wrong" ? "wrong" : "right"}.` : "";
  return `Finds ${found} of ${counted(gold.length, "gold edge")}. Arcs above the words: ${counts.join("; ")}.${aboutRoot}`;
}

function bandsOf(arc, sentence, tree, rival, state) {
  const chosen = isFiltered(state) ? chosenEdges(sentence, state).map(({ edge }) => edge) : [];
  const isPredicted = arc.side < 0;
  return [
    ...(isPredicted && rival && differs(sentence, tree, rival, arc) ? ["differs"] : []),
    ...(has(chosen, span(arc)) ? ["chosen"] : []),
  ];
}

function figureOf({ dataset, sentences }, number, system, rival, state) {
  const [sentence, tree] = [sentences[number], system.trees[number]];
  const title = make("strong", {}, `${system.name} (${system.chosen})`);
  if (!tree) return make("figure", {}, make("figcaption", {}, title), "It has no tree for this sentence.");
  const picture = make("div", { dir: sentence.rtl ? "rtl" : "ltr", tabindex: 0, "aria-label": "Tree" });
  picture.innerHTML = toSvg(sentence, tree, (arc) => bandsOf(arc, sentence, tree, rival, state));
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

// Marks the words that the search meets, and brings the first into view, or else the first chosen arc.
function markHits(words) {
  for (const picture of $("trees").querySelectorAll("figure > div")) {
    for (const [at, word] of picture.querySelectorAll(".word").entries()) word.classList.toggle("hit", words.has(at));
    const target = (picture.querySelector(".hit") ?? picture.querySelector(".chosen"))?.getBoundingClientRect();
    const frame = picture.getBoundingClientRect();
    if (target && (target.left < frame.left || target.right > frame.right)) {
      picture.scrollLeft += (target.left + target.right - frame.left - frame.right) / 2;
    }
  }
}

// All that the trees on screen depend on. While it is the same, they stay as the reader has scrolled them.
let shown = "";

export function drawTrees(data, number, isListed, state) {
  const { dataset, sentences, system, other } = data;
  const sentence = sentences[number];
  $("heading").textContent = `Sentence ${number + 1}: ${sentence.id}${isListed ? "" : " (the filters leave it out)"}`;
  const marked = [state.relation, state.tag, state.length, state.search, state.whole];
  const wanted = JSON.stringify([dataset.name, number, system.name, system.chosen, other?.name, other?.chosen, marked]);
  if (wanted === shown) return;
  shown = wanted;
  const drawings = [figureOf(data, number, system, other?.trees[number], state)];
  if (other) drawings.push(figureOf(data, number, other, system.trees[number], state));
  $("trees").replaceChildren(...drawings);
  scrollTogether([...$("trees").querySelectorAll("figure > div")]);
  drawKey(sentence.heads);
  markHits(hits(sentence, state));
}
