// The same drawing as report/arcs.py, which explains it. A test holds the two to the same output.
import { goldEdges, has, predictedArcs, span } from "./analysis.js";
import { about } from "./data.js";

const [STEP, FOOT, LABEL] = [18, 14, 6];
const half = (number) => Math.floor(number / 2);

function goldArcs(sentence, tree) {
  const arcs = goldEdges(sentence).map(({ edge, word }) => ({
    start: sentence.heads[word],
    end: word,
    arrow: true,
    label: sentence.relations[word],
    kind: has(tree.edges, edge) ? "gold" : "missed",
  }));
  const root = sentence.heads?.indexOf(-1);
  return sentence.heads ? [...arcs, { start: root, end: root, arrow: true, label: "root", kind: "root" }] : arcs;
}

function stack(given) {
  const arcs = given.map((arc) => ({ ...arc }));
  const size = (arc) => Math.abs(arc.end - arc.start) || 1e6;
  arcs.sort((a, b) => size(a) - size(b));
  for (const [count, arc] of arcs.entries()) {
    const [left, right] = span(arc);
    const below = arcs
      .slice(0, count)
      .filter((each) => left === right || (span(each)[0] < right && left < span(each)[1]));
    arc.level = 1 + Math.max(0, ...below.map((each) => each.level));
  }
  for (const arc of arcs) {
    const [left, right] = span(arc);
    const isCrossed = arcs.some(
      (each) => each.level > arc.level && span(each).some((end) => left < end && end < right),
    );
    arc.gap = isCrossed ? half(left + right - 1) : null;
  }
  return arcs;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "15px sans-serif";
const measured = (word) => 2 * Math.ceil(ruler.measureText(word).width / 2) + 4;

function spread({ words, widths: guessed, rtl }, arcs) {
  const widths = words.map((word, at) => Math.max(guessed[at], measured(word)));
  const gaps = widths.slice(1).map((width, at) => half(widths[at] + width));
  for (const arc of arcs.filter((each) => each.start !== each.end)) {
    const [left, right] = arc.gap === null ? span(arc) : [arc.gap, arc.gap + 1];
    const room = gaps.slice(left, right).reduce((sum, gap) => sum + gap);
    gaps[half(left + right - 1)] += Math.max(LABEL * [...arc.label].length + 16 - room, 0);
  }
  const centres = [Math.max(half(widths[0]), 30)];
  for (const gap of gaps) centres.push(centres.at(-1) + gap);
  const width = centres.at(-1) + Math.max(half(widths.at(-1)), 30);
  return { centres: rtl ? centres.map((x) => width - x) : centres, width };
}

function course(arc, centres, side) {
  const [from, to, foot, top] = [centres[arc.start], centres[arc.end], side * FOOT, side * (FOOT + STEP * arc.level)];
  const labelY = top + (side > 0 ? 10 : -3);
  const inward = from < to ? 1 : -1;
  const [start, end] = from === to ? [to, to] : [from + 5 * inward, to - (arc.arrow ? 0 : 5 * inward)];
  const middle = arc.gap === null ? start + end : centres[arc.gap] + centres[arc.gap + 1];
  const rise =
    from === to
      ? []
      : [
          [start, foot],
          [start, top],
        ];
  return { ...arc, side, corners: [...rise, [end, top], [end, foot]], place: [half(middle), labelY] };
}

function layout(sentence, tree) {
  const [above, below] = [stack(predictedArcs(sentence, tree)), stack(goldArcs(sentence, tree))];
  const { centres, width } = spread(sentence, [...above, ...below]);
  return {
    centres,
    width,
    arcs: [...above.map((arc) => course(arc, centres, -1)), ...below.map((arc) => course(arc, centres, 1))],
  };
}

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
// biome-ignore lint/suspicious/noControlCharactersInRegex: XML cannot hold these.
const xml = (text) => text.replace(/[&<>\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, (char) => ENTITIES[char] ?? "");
const latex = (text) =>
  [...text]
    .map((char) => about.latex[char] ?? char)
    .join("")
    .replace(/([-',])(?=\1)/g, "$&{}");

// The page alone draws these behind arcs: by class, the colour and the width.
export const BANDS = { differs: ["FBE98A", 5], chosen: ["BFE3F5", 9] };

// `bandsOf` gives the classes of the bands behind an arc.
export function toSvg(sentence, tree, bandsOf = () => []) {
  const { centres, width, arcs } = layout(sentence, tree);
  const heights = [0, ...arcs.flatMap(({ corners }) => corners.map(([, y]) => y))];
  const [top, height] = [Math.min(...heights) - 16, Math.max(...heights) - Math.min(...heights) + 32];
  const text = (x, y, content, look) => `<text x="${x}" y="${y}" ${look}>${xml(content)}</text>`;
  const wordLook = `class="word" font-size="15"${sentence.rtl ? ' direction="rtl"' : ""}`;
  const parts = sentence.words.map((word, at) => text(centres[at], 5, word, wordLook));
  for (const arc of arcs) {
    const [[colour, dashes], [x, y]] = [about.looks[arc.kind], arc.corners.at(-1)];
    const path = arc.corners.map((corner) => corner.join(" ")).join("L");
    for (const band of bandsOf(arc)) {
      const [shade, breadth] = BANDS[band];
      parts.unshift(`<path class="${band}" d="M${path}" fill="none" stroke="#${shade}" stroke-width="${breadth}"/>`);
    }
    parts.push(`<path class="${arc.kind}" d="M${path}" fill="none" stroke="#${colour}" stroke-dasharray="${dashes}"/>`);
    const base = y + 7 * arc.side;
    if (arc.arrow) parts.push(`<polygon points="${x},${y} ${x - 3},${base} ${x + 3},${base}" fill="#${colour}"/>`);
    if (arc.label) parts.push(text(...arc.place, arc.label, `class="label" font-size="10" fill="#${colour}"`));
  }
  const size = `width="${width}" height="${height}" viewBox="0 ${top} ${width} ${height}"`;
  const look =
    'font-family="sans-serif" text-anchor="middle" stroke-width="1.3" stroke-linejoin="round" style="background:white"';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${look}>${parts.join("")}</svg>\n`;
}

export function toTikz(sentence, tree) {
  const { centres, width, arcs } = layout(sentence, tree);
  const onFonts = about.tikz.fonts.find(([pattern]) => new RegExp(pattern).test(sentence.words.join("")));
  const lines = [
    ...(onFonts ? [onFonts[1]] : []),
    ...(width > about.tikz.widest ? [about.tikz.wide] : []),
    "\\begin{tikzpicture}[x=0.65pt, y=-0.65pt, >=latex, anchor=base, inner sep=0pt]",
    ...Object.entries(about.looks).map(([kind, [colour]]) => `\\definecolor{arc${kind}}{HTML}{${colour}}`),
    ...sentence.words.map((word, at) => `\\node at (${centres[at]}, 5) {${latex(word)}};`),
  ];
  for (const { kind, arrow, corners, label, place } of arcs) {
    const path = corners.map((corner) => `(${corner.join(", ")})`).join(" -- ");
    lines.push(`\\draw[arc${kind}, ${about.looks[kind][2]}, rounded corners=2pt${arrow ? ", ->" : ""}] ${path};`);
    if (label) lines.push(`\\node[arc${kind}, font=\\tiny] at (${place.join(", ")}) {${latex(label)}};`);
  }
  return [...lines, "\\end{tikzpicture}\n"].join("\n");
}
