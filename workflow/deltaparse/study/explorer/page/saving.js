import { runningText } from "./analysis.js";
import { make } from "./dom.js";
import { toSvg, toTikz } from "./drawing.js";

// The words with their tags and spacing. Multiword tokens and the other columns are not in the page.
function toConllu(sentence, tree) {
  const rows = sentence.words.map((word, at) => {
    const [isWord, head] = [
      sentence.scored.includes(at),
      tree.heads[at] === at ? tree.heads.indexOf(-1) : tree.heads[at],
    ];
    const tag = (tree.tags ?? sentence.tags)?.[at] ?? (isWord ? "X" : "PUNCT");
    const relation = head < 0 ? "root" : (tree.relations?.[at] ?? (isWord ? "dep" : "punct"));
    return [
      at + 1,
      word,
      "_",
      tag,
      "_",
      "_",
      head + 1,
      relation,
      "_",
      sentence.spaces[at + 1] === 0 ? "SpaceAfter=No" : "_",
    ].join("\t");
  });
  return [`# sent_id = ${sentence.id}`, `# text = ${runningText(sentence)}`, ...rows, "\n"].join("\n");
}

const FORMATS = [
  ["SVG", "svg", toSvg],
  ["TikZ", "tex", toTikz],
  ["CoNLL-U", "conllu", toConllu],
];

export function saveButtons(name, sentence, tree) {
  return FORMATS.map(([label, ending, write]) => {
    const onclick = () => {
      const href = URL.createObjectURL(new Blob([write(sentence, tree)], { type: "application/octet-stream" }));
      make("a", { href, download: `${name}.${ending}` }).click();
    };
    return make("button", { onclick, title: `Save as ${label}` }, label);
  });
}
