// Finds a search's text in a sentence.

// Without case, also where Turkish has two kinds of i.
const folded = (text) =>
  text.normalize("NFC").toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("’", "'");

// The words as one text, with a space before those for which `isSpaced` holds, and where each starts and ends in it.
function written(words, isSpaced) {
  let text = "";
  const places = words.map((word, at) => {
    if (at > 0 && isSpaced(at)) text += " ";
    const start = text.length;
    text += folded(word);
    return { start, end: text.length };
  });
  return { text, places };
}

// The words that a match covers. A whole match starts where one of the treebank's words does, and ends where one does.
function covered({ text, places }, wanted, isWhole) {
  const words = [];
  for (let first = text.indexOf(wanted); first >= 0; first = text.indexOf(wanted, first + 1)) {
    const last = first + wanted.length;
    const fits = places.some(({ start }) => start === first) && places.some(({ end }) => end === last);
    if (isWhole && !fits) continue;
    words.push(...[...places.keys()].filter((at) => places[at].start < last && first < places[at].end));
  }
  return words;
}

const sought = ({ search = "" }) => folded(search.trim()).replace(/\s+/g, " ");
// A treebank may split these where a writer puts no space.
const WRITTEN_AS_ONE = /['\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

// The words that the search meets: as they are written, as the treebank parts them, or inside a multiword token.
export function hits(sentence, state) {
  const wanted = sought(state);
  if (!wanted) return new Set();
  const spacings = [(at) => sentence.spaces[at], () => true];
  if (WRITTEN_AS_ONE.test(wanted)) spacings.push(() => false);
  const found = new Set(spacings.flatMap((each) => covered(written(sentence.words, each), wanted, state.whole)));
  for (const [ids, form] of sentence.multiwords) {
    const [first, last] = ids.split("-").map(Number);
    const isMet = state.whole ? folded(form) === wanted : folded(form).includes(wanted);
    if (isMet) for (let id = first; id <= last; id++) found.add(id - 1);
  }
  return found;
}

// An id is found by its start, if that has a digit. Otherwise "web" would find every sentence of a weblog.
function namesIt(sentence, wanted) {
  const id = folded(sentence.id);
  return id === wanted || (/\d/.test(wanted) && id.startsWith(wanted));
}

export function mentions(sentence, state) {
  const wanted = sought(state);
  const isInText = !wanted || (!state.whole && folded(sentence.text).includes(wanted));
  return isInText || namesIt(sentence, wanted) || hits(sentence, state).size > 0;
}
