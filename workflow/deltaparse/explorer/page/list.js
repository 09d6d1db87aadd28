// The sentences, a page at a time, and the summary by relation. The list is one stop for the Tab key.
import { isDraft, totals } from "./analysis.js";
import { $, clamp, counted, make } from "./dom.js";
import { change } from "./state.js";

const PAGE = 50;
const share = (part, whole) => (part / whole).toFixed(3);

export function drawCount(matches, listed, { system, other }) {
  const all = totals(matches, () => "all").get("all");
  const against = all && other ? `, against ${share(all.otherCorrect, all.gold)}` : "";
  const accuracy = all
    ? `UUAS ${share(all.correct, all.gold)} on ${counted(all.gold, "edge")}${against}`
    : "no gold edges";
  const scope = listed.length < matches.length ? `, over all ${matches.length} before “Show”` : "";
  $("count").textContent = `${counted(listed.length, "sentence")}; ${accuracy}${scope}.`;
  $("note").textContent = [system, other]
    .flatMap((each) => (each?.note ? [`${each.name}: ${each.note}.`] : []))
    .join(" ");
}

// What stands before a sentence. A directed tree can have errors in the edges that it finds, so those are counted too.
function figures({ number, gold, correct, otherCorrect, errors, confidence }, { system, other }) {
  if (!gold.length) return [make("small", {}, confidence === null ? "" : `${Math.round(confidence)}%`)];
  const found = other ? `${correct.length}, ${otherCorrect.length}` : correct.length;
  const edges = make("small", {}, `${found}/${gold.length}`);
  return system.trees[number].directed ? [edges, make("small", { class: "errors" }, `✗${errors}`)] : [edges];
}

function aboutFigures(data) {
  if (isDraft(data)) return "The mean probability of the sentence's heads";
  const { system, other } = data;
  const edges = `Edges found by ${system.name}${other ? `, by ${other.name}` : ""} / gold edges`;
  const isDirected = Object.values(system.trees).some(({ directed }) => directed);
  return isDirected ? `${edges}; ✗ wrong heads or relations` : edges;
}

export function drawList(matches, data, open) {
  const { sentences } = data;
  $("columns").textContent = aboutFigures(data);
  const place = matches.findIndex(({ number }) => number === open);
  const [page, pages] = [Math.floor(Math.max(place, 0) / PAGE), Math.max(Math.ceil(matches.length / PAGE), 1)];
  const goTo = (at, how) =>
    matches.length && change({ sentence: matches[clamp(at, 0, matches.length - 1)].number + 1, pair: null }, how);
  const rows = matches.slice(page * PAGE, (page + 1) * PAGE).map((match, at) => {
    const { number } = match;
    const attributes = {
      id: `row-${number}`,
      role: "option",
      "aria-selected": number === open,
      onclick: () => {
        goTo(page * PAGE + at);
        // On a narrow screen the tree is under the list.
        if ($("detail").offsetTop > $("list").offsetTop + $("list").offsetHeight) $("detail").scrollIntoView();
      },
    };
    const text = make("span", { dir: sentences[number].rtl ? "rtl" : "ltr" }, sentences[number].text);
    return make("div", attributes, ...figures(match, data), text);
  });
  const list = $("list");
  list.replaceChildren(...rows);
  list.setAttribute("aria-activedescendant", `row-${open}`);
  const [row, frame] = [$(`row-${open}`)?.getBoundingClientRect(), list.getBoundingClientRect()];
  if (row) list.scrollTop += Math.min(row.top - frame.top, Math.max(row.bottom - frame.bottom, 0));
  list.onkeydown = (event) => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, Home: -Infinity, End: Infinity };
    if (!(event.key in steps)) return;
    event.preventDefault();
    goTo(place + steps[event.key], { small: true });
  };
  $("page").textContent = `${page + 1} of ${pages}`;
  Object.assign($("previous"), { disabled: page === 0, onclick: () => goTo((page - 1) * PAGE) });
  Object.assign($("next"), { disabled: page === pages - 1, onclick: () => goTo((page + 1) * PAGE) });
}

// A relation leads to the sentences that have it, those with most errors first. A heading sorts by its column.
export function drawRelations(matches, { system, other }, state) {
  const columns = [["gold edges", ({ gold }) => gold]];
  for (const [each, key] of [
    [system, "correct"],
    [other, "otherCorrect"],
  ].filter(([each]) => each)) {
    columns.push([`missed by ${each.name}`, (group) => group.gold - group[key]]);
    columns.push([`UUAS of ${each.name}`, (group) => share(group[key], group.gold)]);
  }
  const groups = [...totals(matches, (each) => each.relation)];
  const rows = groups.map(([relation, group]) => [relation, ...columns.map(([, value]) => value(group))]);
  const headings = ["relation", ...columns.map(([heading]) => heading)];
  const by = headings[state.by] ? Number(state.by) : 1;
  const isRising = by === 0 || headings[by].startsWith("UUAS");
  rows.sort((a, b) => (by === 0 ? a[0].localeCompare(b[0]) : (a[by] - b[by]) * (isRising ? 1 : -1)));

  const header = headings.map((heading, at) => {
    const button = make("button", { id: `by-${at}`, onclick: () => change({ by: at }, { small: true }) }, heading);
    return make("th", at === by ? { "aria-sort": isRising ? "ascending" : "descending" } : {}, button);
  });
  const body = rows.map(([relation, ...values]) => {
    const onclick = () => {
      change({ relation, sort: "errors", sentence: null, pair: null });
      $("list").focus();
    };
    const cells = [make("button", { onclick }, relation), ...values.map(String)];
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  });
  const focused = $("relations").querySelector(":focus")?.id;
  $("relations").replaceChildren(make("tr", {}, ...header), ...body);
  if (focused) $(focused).focus();
}
