// Counts, filters and sorts. An edge is [i, j] with i < j, and only edges between words that are not punctuation count.
import { mentions } from "./search.js";

export const has = (edges, [i, j]) => edges.some(([a, b]) => a === i && b === j);

export const mainRelation = (relation) => relation.split(/[:@]/)[0].toLowerCase();

export function goldEdges(sentence) {
  const { heads, scored, relations, tags } = sentence;
  sentence.gold ??= scored
    .filter((word) => heads && scored.includes(heads[word]))
    .map((word) => ({
      edge: [Math.min(word, heads[word]), Math.max(word, heads[word])],
      word,
      relation: mainRelation(relations[word]),
      tag: tags?.[word] ?? "X",
      length: Math.abs(scored.indexOf(word) - scored.indexOf(heads[word])),
    }))
    .sort((a, b) => a.edge[0] - b.edge[0] || a.edge[1] - b.edge[1]);
  return sentence.gold;
}

export const span = ({ start, end }) => [Math.min(start, end), Math.max(start, end)];
export const isRoot = ({ start, end }) => start === end;

// As in report/arcs.py. Null is for an arc that is not drawn.
function kindOf(sentence, tree, word, head) {
  if (!sentence.heads) return "right";
  const edge = span({ start: head, end: word });
  const isFound = isGold(sentence, edge) && has(tree.edges, edge);
  if (sentence.heads[word] !== head) return isFound ? "reversed" : "wrong";
  if (head >= 0 && !isFound) return null;
  const isMislabelled = tree.relations && mainRelation(tree.relations[word]) !== mainRelation(sentence.relations[word]);
  return isMislabelled ? "mislabelled" : "right";
}

const isGold = (sentence, wanted) => goldEdges(sentence).some(({ edge }) => has([edge], wanted));

function directedArcs(sentence, tree) {
  return sentence.scored.flatMap((word) => {
    const head = tree.heads[word];
    const kind = head === word ? null : kindOf(sentence, tree, word, head);
    const percent = tree.percents?.[word] ?? null;
    const label = [tree.relations?.[word], percent === null ? "" : `${percent}%`].filter(Boolean).join(" ");
    return kind ? [{ start: head < 0 ? word : head, end: word, arrow: true, label, kind }] : [];
  });
}

function undirectedArcs(sentence, tree) {
  return tree.edges.map(([start, end]) => {
    const kind = !sentence.heads || isGold(sentence, [start, end]) ? "right" : "wrong";
    return { start, end, label: "", kind };
  });
}

// The arcs above the words. The drawing, its caption, its bands, the filters and the sorting all read these.
export function predictedArcs(sentence, tree) {
  tree.arcs ??= tree.directed ? directedArcs(sentence, tree) : undirectedArcs(sentence, tree);
  return tree.arcs;
}

// Whether the rival lacks this arc of the tree. Roots, directions and relations count if both trees have them.
export function differs(sentence, tree, rival, arc) {
  const areDirected = tree.directed && rival.directed;
  if (!areDirected) return !isRoot(arc) && !predictedArcs(sentence, rival).some((each) => has([span(each)], span(arc)));
  if (tree.heads[arc.end] !== rival.heads[arc.end]) return true;
  const names = [tree, rival].map(({ relations }) => relations && mainRelation(relations[arc.end]));
  return names.every(Boolean) && names[0] !== names[1];
}

const FILTERS = ["relation", "tag", "length"];
export const isFiltered = (state) => FILTERS.some((kind) => state[kind]);

// The gold edges that the filters by relation, tag and length ask for.
export function chosenEdges(sentence, state) {
  return goldEdges(sentence).filter((each) =>
    FILTERS.every((kind) => !state[kind] || String(each[kind]) === state[kind]),
  );
}

// What became of a gold edge in a tree, as the kind of its arc.
function outcome(sentence, tree, { edge }) {
  return predictedArcs(sentence, tree).find((arc) => has([span(arc)], edge))?.kind ?? "missed";
}

// The errors that the page draws, and the arcs in which two trees differ: among the chosen edges, or else all.
function faults(sentence, tree, rival, state) {
  const gold = chosenEdges(sentence, state);
  const amiss = gold.filter((each) => outcome(sentence, tree, each) !== "right");
  if (isFiltered(state)) {
    const differing = gold.filter((each) => rival && outcome(sentence, tree, each) !== outcome(sentence, rival, each));
    return { errors: amiss.length, disagreement: differing.length };
  }
  const arcs = predictedArcs(sentence, tree);
  const wrongArcs = arcs.filter(({ kind }) => kind !== "right");
  const differing = arcs.filter((arc) => rival && differs(sentence, tree, rival, arc));
  return { errors: Math.max(wrongArcs.length, amiss.length), disagreement: differing.length };
}

// The mean probability of the sentence's heads, in percent, or null if the tree has none.
function confidenceOf(tree) {
  const percents = (tree.percents ?? []).filter((percent) => percent !== null);
  return percents.length ? percents.reduce((sum, percent) => sum + percent) / percents.length : null;
}

function measure(number, { sentences, system, other }, state) {
  const [sentence, tree, rival] = [sentences[number], system.trees[number], other?.trees[number]];
  const gold = chosenEdges(sentence, state);
  const isCounted =
    (gold.length > 0 || !isFiltered(state)) &&
    (!state.words || sentence.scored.length <= Number(state.words)) &&
    (!state.search || mentions(sentence, state));
  if (!isCounted) return [];
  const foundBy = (own) => gold.filter(({ edge }) => own && has(own.edges, edge));
  const { errors, disagreement } = faults(sentence, tree, rival, state);
  const tests = { wrong: errors > 0, right: gold.length > 0 && !errors, differ: disagreement > 0 };
  const confidence = confidenceOf(tree);
  return {
    number,
    gold,
    correct: foundBy(tree),
    otherCorrect: foundBy(rival),
    errors,
    disagreement,
    confidence,
    doubt: 100 - (confidence ?? 100),
    length: sentence.scored.length,
    isListed: tests[state.error] ?? true,
  };
}

// A draft has probabilities, and no gold trees. It opens with what most needs correcting.
export const isDraft = ({ sentences, system }) =>
  !sentences.some(({ heads }) => heads) && Object.values(system.trees).some(({ percents }) => percents);

export function orderOf(data, state) {
  if (["order", "errors", "doubt", "disagreement", "length"].includes(state.sort)) return state.sort;
  return isDraft(data) ? "doubt" : "order";
}

// The sentences that both systems have and that pass the filters, in the chosen order. "Show" only sets
// `isListed`, so that it changes no accuracy.
export function matching(data, state) {
  const numbers = Object.keys(data.system.trees).filter((number) => !data.other || number in data.other.trees);
  const matches = numbers.flatMap((number) => measure(Number(number), data, state));
  const order = orderOf(data, state);
  return order === "order" ? matches : matches.sort((a, b) => b[order] - a[order]);
}

// The gold edges of these sentences, and how many each system found, under the name that `groupOf` gives each edge.
export function totals(matches, groupOf) {
  const groups = new Map();
  for (const match of matches) {
    for (const key of ["gold", "correct", "otherCorrect"]) {
      for (const name of match[key].map(groupOf)) {
        if (!groups.has(name)) groups.set(name, { gold: 0, correct: 0, otherCorrect: 0 });
        groups.get(name)[key]++;
      }
    }
  }
  return groups;
}
