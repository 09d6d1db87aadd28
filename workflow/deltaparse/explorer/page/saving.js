import { make } from "./dom.js";
import { toSvg, toTikz } from "./drawing.js";

const ROOTED_BY_RULE = "# note = The system's tree is undirected. A rule chose its root, and so its heads.";
const spacing = (isJoined) => (isJoined ? "SpaceAfter=No" : "_");

// The words with their tags, spacing and multiword tokens. The other columns are not in the page.
function toConllu(sentence, tree) {
  const rows = sentence.words.flatMap((word, at) => {
    const [isWord, head] = [
      sentence.scored.includes(at),
      tree.heads[at] === at ? tree.heads.indexOf(-1) : tree.heads[at],
    ];
    const tag = (tree.tags ?? sentence.tags)?.[at] ?? (isWord ? "X" : "PUNCT");
    const relation = head < 0 ? "root" : (tree.relations?.[at] ?? (isWord ? "dep" : "punct"));
    const token = sentence.multiwords.find(([ids]) => {
      const [first, last] = ids.split("-").map(Number);
      return first <= at + 1 && at + 1 <= last;
    });
    const row = [
      at + 1,
      word,
      "_",
      tag,
      "_",
      "_",
      head + 1,
      relation,
      "_",
      spacing(!token && sentence.spaces[at + 1] === 0),
    ];
    const opens = token?.[0].startsWith(`${at + 1}-`);
    return opens ? [[token[0], token[1], ...Array(7).fill("_"), spacing(token[2])], row] : [row];
  });
  const comments = [
    `# sent_id = ${sentence.id}`,
    `# text = ${sentence.text}`,
    ...(tree.directed ? [] : [ROOTED_BY_RULE]),
  ];
  return [...comments, ...rows.map((row) => row.join("\t")), "\n"].join("\n");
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
