// Counts, filters and sorts. An edge is [i, j] with i < j, and only edges between words that are not punctuation count.
export const has = (edges, [i, j]) => edges.some(([a, b]) => a === i && b === j);

export function goldEdges(sentence) {
  const { heads, scored, relations, tags } = sentence;
  sentence.gold ??= scored
    .filter((word) => heads && scored.includes(heads[word]))
    .map((word) => ({
      edge: [Math.min(word, heads[word]), Math.max(word, heads[word])],
      word,
      relation: relations[word],
      tag: tags?.[word] ?? "X",
      length: Math.abs(scored.indexOf(word) - scored.indexOf(heads[word])),
    }))
    .sort((a, b) => a.edge[0] - b.edge[0] || a.edge[1] - b.edge[1]);
  return sentence.gold;
}

export const runningText = ({ words, spaces }) => words.map((word, at) => (spaces[at] ? " " : "") + word).join("");
const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'");
// A treebank may split these where a writer puts no space.
const WRITTEN_AS_ONE = /['\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

function mentions(sentence, search) {
  const wanted = folded(search.trim());
  if (WRITTEN_AS_ONE.test(wanted)) return folded(sentence.words.join("")).includes(wanted.replace(/\s/g, ""));
  return [runningText(sentence), sentence.words.join(" ")].some((text) => folded(text).includes(wanted));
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
  const isShown =
    (gold.length > 0 || !kinds.length) &&
    (tests[state.error] ?? true) &&
    (!state.words || sentence.scored.length <= Number(state.words)) &&
    (!state.search || mentions(sentence, state.search));
  return isShown ? [{ number, gold, correct, otherCorrect, errors, disagreement, length: sentence.scored.length }] : [];
}

// The sentences that both systems have and that pass the filters, in the chosen order.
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
