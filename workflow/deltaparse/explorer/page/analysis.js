// Counts, filters and sorts. An edge is [i, j] with i < j, and only edges between words that are not punctuation count.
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

// Without case, also where Turkish has two kinds of i.
const folded = (text) =>
  text.normalize("NFC").toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("’", "'");
// A treebank may split these where a writer puts no space.
const WRITTEN_AS_ONE = /['\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = /[\p{L}\p{M}\p{N}]/u;

// Where `wanted` starts in a text.
function placesIn(text, wanted, isWhole) {
  const places = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!isWhole || !LETTER.test((text[at - 1] ?? "") + (text[at + wanted.length] ?? ""))) places.push(at);
  }
  return places;
}

// The words that the search meets, also by way of a multiword token that holds them.
export function hits(sentence, { search = "", whole }) {
  const [wanted, words, found] = [folded(search.trim()), sentence.words.map(folded), new Set()];
  if (!wanted) return found;
  const gap = WRITTEN_AS_ONE.test(wanted) ? "" : " ";
  const sought = wanted.replace(/\s+/g, gap);
  for (const place of placesIn(words.join(gap), sought, whole && gap)) {
    let start = 0;
    for (const [at, word] of words.entries()) {
      if (start < place + sought.length && place < start + word.length) found.add(at);
      start += word.length + gap.length;
    }
  }
  for (const [ids, form] of sentence.multiwords) {
    const [first, last] = ids.split("-").map(Number);
    if (placesIn(folded(form), wanted, whole).length) for (let id = first; id <= last; id++) found.add(id - 1);
  }
  return found;
}

function mentions(sentence, state) {
  const wanted = folded(state.search.trim());
  const isInText = !wanted || placesIn(folded(sentence.text), wanted, state.whole).length > 0;
  return isInText || folded(sentence.id) === wanted || hits(sentence, state).size > 0;
}

// The edge as each tree has it: with its direction if both trees have one.
export function lacks(tree, other, [i, j]) {
  return (
    !has(other.edges, [i, j]) || (tree.directed && other.directed && (tree.heads[j] === i) !== (other.heads[j] === i))
  );
}

function measure(number, { sentences, system, other }, state) {
  const [sentence, tree, rival] = [sentences[number], system.trees[number], other?.trees[number]];
  const kinds = ["relation", "tag", "length"].filter((kind) => state[kind]);
  const gold = goldEdges(sentence).filter((each) => kinds.every((kind) => String(each[kind]) === state[kind]));
  const found = (own) => gold.filter(({ edge }) => own && has(own.edges, edge));
  const [correct, otherCorrect] = [found(tree), found(rival)];
  const differing = kinds.length
    ? gold.filter((each) => correct.includes(each) !== otherCorrect.includes(each))
    : tree.edges.filter((edge) => rival && lacks(tree, rival, edge));
  const [errors, disagreement] = [gold.length - correct.length, rival ? differing.length : 0];
  const tests = { wrong: errors > 0, right: gold.length > 0 && !errors, differ: disagreement > 0 };
  const isCounted =
    (gold.length > 0 || !kinds.length) &&
    (!state.words || sentence.scored.length <= Number(state.words)) &&
    (!state.search || mentions(sentence, state));
  const [isListed, length] = [tests[state.error] ?? true, sentence.scored.length];
  return isCounted ? [{ number, gold, correct, otherCorrect, errors, disagreement, length, isListed }] : [];
}

// The sentences that both systems have and that pass the filters, in the chosen order. "Show" only sets
// `isListed`, so that it changes no accuracy.
export function matching(data, state) {
  const numbers = Object.keys(data.system.trees).filter((number) => !data.other || number in data.other.trees);
  const matches = numbers.flatMap((number) => measure(Number(number), data, state));
  return ["errors", "disagreement", "length"].includes(state.sort)
    ? matches.sort((a, b) => b[state.sort] - a[state.sort])
    : matches;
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
