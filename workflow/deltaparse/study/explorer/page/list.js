// The sentences, a page at a time, and the summary by relation. The list is one stop for the Tab key.
import { runningText, totals } from "./analysis.js";
import { $, clamp, counted, make } from "./dom.js";
import { change } from "./state.js";

const PAGE = 50;
const share = (part, whole) => (part / whole).toFixed(3);

export function drawCount(matches, { system, other }) {
  const all = totals(matches, () => "all").get("all");
  const against = all && other ? `, against ${share(all.otherCorrect, all.gold)}` : "";
  const accuracy = all
    ? `UUAS ${share(all.correct, all.gold)} on ${counted(all.gold, "edge")}${against}`
    : "no gold edges";
  $("count").textContent = `${counted(matches.length, "sentence")}; ${accuracy}.`;
  $("note").textContent = [system, other]
    .flatMap((each) => (each?.note ? [`${each.name}: ${each.note}.`] : []))
    .join(" ");
}

export function drawList(matches, { sentences, other }, open) {
  const place = matches.findIndex(({ number }) => number === open);
  const [page, pages] = [Math.floor(Math.max(place, 0) / PAGE), Math.max(Math.ceil(matches.length / PAGE), 1)];
  const goTo = (at, how) =>
    matches.length && change({ sentence: matches[clamp(at, 0, matches.length - 1)].number + 1, pair: null }, how);
  const rows = matches.slice(page * PAGE, (page + 1) * PAGE).map(({ number, gold, correct, otherCorrect }, at) => {
    const found = other ? `${correct.length}, ${otherCorrect.length}` : correct.length;
    const attributes = {
      id: `row-${number}`,
      role: "option",
      "aria-selected": number === open,
      onclick: () => goTo(page * PAGE + at),
    };
    const text = make("span", { dir: sentences[number].rtl ? "rtl" : "ltr" }, runningText(sentences[number]));
    return make("div", attributes, make("small", {}, gold.length ? `${found}/${gold.length}` : ""), text);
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

// A relation leads to the sentences that have it, those with most errors first.
export function drawRelations(matches, { system, other }) {
  const cells = (tag, values) => values.filter((value) => value !== undefined).map((value) => make(tag, {}, value));
  const groups = [...totals(matches, (each) => each.relation)].sort(([, a], [, b]) => b.gold - a.gold);
  const rows = groups.map(([relation, { gold, correct, otherCorrect }]) => {
    const onclick = () => change({ relation, sort: "errors", sentence: null, pair: null });
    const scores = [share(correct, gold), other ? share(otherCorrect, gold) : undefined];
    return make("tr", {}, ...cells("td", [make("button", { onclick }, relation), String(gold), ...scores]));
  });
  $("relations").replaceChildren(
    make("tr", {}, ...cells("th", ["relation", "edges", system.name, other?.name])),
    ...rows,
  );
}
