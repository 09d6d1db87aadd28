"use strict";
// Users' text only ever enters the page as text nodes. One page of the list and one sentence are drawn at a time.
const $ = (id) => document.getElementById(id);
const { sentences, systems } = JSON.parse($("data").textContent);
const PAGE = 50;
const state = { matches: [], page: 0, chosen: null };

function make(tag, attributes, ...children) {
  const drawn = ["svg", "path", "text"].includes(tag);
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function offer(id, values, blank) {
  const options = values.map((value) => make("option", { value }, String(value)));
  $(id).replaceChildren(...(blank ? [make("option", { value: "" }, blank)] : []), ...options);
}

const system = () => systems[$("system").selectedIndex];
const trees = () => system().trees[$("constraints").selectedIndex][1];
const has = (edges, [i, j]) => edges.some(([a, b]) => a === i && b === j);
const span = (sentence, [i, j]) => sentence.scored.indexOf(j) - sentence.scored.indexOf(i);

function match(number, predicted) {
  const sentence = sentences[number];
  const [relation, length, error, words, search] = ["relation", "length", "error", "words", "search"].map((id) => $(id).value);
  const gold = (sentence.gold ?? []).filter(
    (edge) => (!relation || edge[2] === relation) && (!length || span(sentence, edge) === Number(length)),
  );
  const correct = gold.filter((edge) => has(predicted, edge)).length;
  const shown =
    (gold.length || !(relation || length || error)) &&
    (!error || (error === "right") === (correct === gold.length)) &&
    (!words || sentence.scored.length <= Number(words)) &&
    sentence.words.join(" ").toLowerCase().includes(search.toLowerCase());
  return shown ? [{ number, correct, edges: gold.length }] : [];
}

function filter() {
  state.matches = Object.entries(trees()).flatMap(([number, edges]) => match(Number(number), edges));
  const total = (key) => state.matches.reduce((sum, each) => sum + each[key], 0);
  const accuracy = total("edges") ? `UUAS ${(total("correct") / total("edges")).toFixed(3)} on ${total("edges")} edges` : "no gold edges";
  $("count").textContent = `${state.matches.length} sentences; ${accuracy}.`;
  $("note").textContent = system().note;
  const place = Math.max(state.matches.findIndex((each) => each.number === state.chosen), 0);
  state.page = Math.floor(place / PAGE);
  state.chosen = state.matches[place]?.number ?? null;
  drawList();
  drawSentence();
}

function drawList() {
  const pages = Math.max(Math.ceil(state.matches.length / PAGE), 1);
  const rows = state.matches.slice(state.page * PAGE, (state.page + 1) * PAGE).map(({ number, correct, edges }) => {
    const onclick = (event) => {
      for (const row of $("list").children) row.setAttribute("aria-current", row === event.currentTarget);
      state.chosen = number;
      drawSentence();
    };
    const words = make("span", { dir: "auto" }, sentences[number].words.join(" "));
    return make("button", { onclick, "aria-current": number === state.chosen }, make("small", {}, edges ? `${correct}/${edges}` : ""), words);
  });
  $("list").replaceChildren(...rows);
  $("page").textContent = `${state.page + 1} of ${pages}`;
  $("previous").disabled = state.page === 0;
  $("next").disabled = state.page === pages - 1;
}

function drawArcs(sentence, predicted) {
  const svg = make("svg", { role: "img", "aria-label": "Predicted and gold arcs" });
  $("arcs").replaceChildren(svg);
  let width = 0;
  const centres = sentence.words.map((word) => {
    const text = svg.appendChild(make("text", { y: 5 }, word));
    const own = text.getComputedTextLength() + 24;
    width += own;
    text.setAttribute("x", width - own / 2);
    return width - own / 2;
  });
  const side = (edges, others, sign, kind) => {
    const done = [];
    for (const [i, j, label] of [...edges].sort((a, b) => a[1] - a[0] - (b[1] - b[0]))) {
      const height = 22 + Math.max(0, ...done.filter(([a, b]) => i <= a && b <= j).map((arc) => arc[2]));
      done.push([i, j, height]);
      const [left, right, foot, peak] = [centres[i] + 2, centres[j] - 2, 12 * sign, (12 + (height * 4) / 3) * sign];
      const wrong = others && !has(others, [i, j]);
      svg.append(make("path", { d: `M${left} ${foot}C${left} ${peak} ${right} ${peak} ${right} ${foot}`, class: wrong ? `${kind} wrong` : kind }));
      if (label) svg.append(make("text", { x: (left + right) / 2, y: height + 23, class: "relation" }, label));
    }
    return 28 + Math.max(0, ...done.map((arc) => arc[2]));
  };
  const above = side(predicted, sentence.gold, -1, "predicted");
  const height = above + side(sentence.gold ?? [], predicted, 1, "gold");
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 ${-above} ${width} ${height}` })) svg.setAttribute(name, value);
}

function explain(sentence, [i, j], score) {
  const [first, second] = [sentence.words[i], sentence.words[j]];
  const substitutes = system().evidence[state.chosen]?.[`${i},${j}`];
  $("pair").replaceChildren(
    make("h3", {}, `${first} – ${second}`),
    make("p", {}, `Score: ${score}`),
    make("p", {}, substitutes ? `Substitutes for “${first}” that moved “${second}” most (KL divergence):` : "This scorer has no substitutes."),
    make("ol", {}, ...(substitutes ?? []).map(([word, effect]) => make("li", {}, `${word} (${effect})`))),
  );
}

function drawHeatmap(sentence, predicted) {
  const values = system().scores[state.chosen];
  const known = values.filter((value) => value !== null);
  const [low, high] = [known.reduce((a, b) => Math.min(a, b), Infinity), known.reduce((a, b) => Math.max(a, b), -Infinity)];
  const size = sentence.scored.length;
  const label = (token) => make("th", {}, sentence.words[token]);
  const cell = (row, column) => {
    const [a, b] = [Math.min(row, column), Math.max(row, column)];
    const score = a === b ? null : (values[a * size - (a * (a + 1)) / 2 + b - a - 1] ?? null);
    if (score === null) return make("td", {});
    const pair = [sentence.scored[a], sentence.scored[b]];
    const shade = (score - low) / (high - low || 1);
    const attributes = {
      onclick: () => explain(sentence, pair, score),
      title: `${sentence.words[pair[0]]} – ${sentence.words[pair[1]]}: ${score}`,
      class: has(sentence.gold ?? [], pair) ? "gold" : "",
      style: `background: hsl(202 80% ${96 - 72 * shade}%); color: ${shade > 0.55 ? "white" : "black"}`,
    };
    return make("td", {}, make("button", attributes, has(predicted, pair) ? "●" : ""));
  };
  const rows = sentence.scored.map((token, row) => make("tr", {}, label(token), ...sentence.scored.map((_, column) => cell(row, column))));
  $("heatmap").replaceChildren(...(known.length ? [make("tr", {}, make("td", {}), ...sentence.scored.map(label)), ...rows] : []));
}

function drawSentence() {
  $("detail").hidden = state.chosen === null;
  if (state.chosen === null) return;
  const [sentence, predicted] = [sentences[state.chosen], trees()[state.chosen]];
  $("heading").textContent = `Sentence ${state.chosen + 1}: ${sentence.id}`;
  $("pair").replaceChildren();
  drawArcs(sentence, predicted);
  drawHeatmap(sentence, predicted);
}

function turn(step) {
  state.page += step;
  drawList();
}

const offerConstraints = () => offer("constraints", system().trees.map(([name]) => name));
const distinct = (describe) => [...new Set(sentences.flatMap((sentence) => (sentence.gold ?? []).map((edge) => describe(sentence, edge))))];
offer("system", systems.map(({ name }) => name));
offer("relation", distinct((_, edge) => edge[2]).sort(), "any");
offer("length", distinct(span).sort((a, b) => a - b), "any");
$("controls").onsubmit = (event) => event.preventDefault();
$("controls").oninput = (event) => {
  if (event.target.id === "system") offerConstraints();
  filter();
};
$("previous").onclick = () => turn(-1);
$("next").onclick = () => turn(1);
if (systems.length) {
  offerConstraints();
  filter();
}
