"""A verdict on each claim of the sources, over the evidence for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from deltaparse.files import published
from deltaparse.report.render import Table
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.claims import Check, Claim, Finding, Judgement, Run, judge
from deltaparse.study.analysis.evidence import Line, Wording
from deltaparse.study.counts import Result, asked_for, stored_results
from deltaparse.study.job import Job, recorded

HEADER = ["measure", "ours", "published", "must be", "check", "unlike the source"]
CAPTION = (
    "Under each verdict stands its evidence, with 95% intervals over sentences. "
    "A check holds if its whole interval is where the claim needs it, fails if none of it is, and is otherwise open."
)
FURTHER = "A line that starts with “also” is further evidence, and does not change the verdict."
EQUAL = "“On equal terms” gives both systems the same constraints, and counts the sets under which the check holds."
CITED = "Published figures are citations."
ABOUT_THE_PAPERS_DATA = "it is about a figure that was published for other data"


def by_what_they_stand_for(job: Job) -> Iterator[Result]:
    """One result may stand in for two of the sources' datasets, and is then given once for each."""
    by_cited_dataset = defaultdict(list)
    for row in job.settings["rows"]:
        by_cited_dataset[row.get("cite")].append(row)
    for rows in by_cited_dataset.values():
        yield from asked_for(job, rows)


def on_whole_treebanks(job: Job) -> Iterator[Result]:
    """The study of languages has the adjacent baseline on all of each treebank, as the CPMI study had."""
    for language, path in job.settings["languages"].items():
        dataset = f"pud-{language.lower()}"
        if cited := published(dataset, "adjacent signed projective"):
            for facts, counts in stored_results(job.listed(path)):
                yield facts | {"cite": f"whole-{dataset}", "published": cited}, counts


def judged(claim: Claim, job: Job, run: Run, grid: Run, other_data: str | None) -> Judgement:
    if other_data and claim.is_about_a_published_figure:
        return Judgement(claim, Finding(claim, [Check((), absent=ABOUT_THE_PAPERS_DATA)]))
    restated = claim.on(other_data) if other_data else claim
    return judge(restated, run, grid, job.settings.get("sampler"))


def joined(lines: Sequence[Line]) -> str:
    return "; ".join(map(str, lines))


def rule_of(claim: Claim) -> str:
    return claim.rule if claim.needs == "all" else f"mostly {claim.rule}"


def as_data(source: str, judgement: Judgement, wording: Wording) -> Facts:
    """A claim's row of the TSV file. One that was not tested has no verdict."""
    claim, deciding = judgement.claim, judgement.deciding
    was_tested = bool(judgement.verdict)
    return {
        "source": source,
        "where": claim.where,
        "claim": claim.claim,
        "published": claim.published,
        "ours": joined(wording.deciding_lines(judgement)) if was_tested else f"not run: {deciding.checks[0].absent}",
        "rule": rule_of(claim),
        "verdict": judgement.verdict,
        "differs": wording.differs(deciding.results),
        "remark": claim.algebra or claim.remark,
        "verdict_on_equal_terms": judgement.verdict_on_equal_terms,
        "on_equal_terms": joined(wording.equal_lines(judgement)),
        "further_evidence": joined(wording.further_lines(judgement)),
        "finding": wording.in_a_sentence(judgement),
    }


def as_shown(judgement: Judgement, wording: Wording, opening: str) -> list[list[str]]:
    """A heading with the claim and its verdict, and a row for each piece of evidence."""
    claim = judgement.claim
    heading = f"{claim.claim} ({claim.where}.) {opening}: {wording.verdict(judgement)}."
    if claim.algebra:
        heading += f" This follows from algebra, whatever the data: {claim.algebra}."
    lines = wording.deciding_lines(judgement)
    lines += wording.equal_lines(judgement)
    lines += wording.further_lines(judgement)
    rows = [[heading]]
    above = ""
    for line in lines:
        differs = "as above" if line.differs and line.differs == above else line.differs
        figures = [line.measured, line.ours, line.published]
        rows.append([*figures, rule_of(claim), line.outcome, differs])
        above = line.differs
    return rows


def not_tested(judgements: Sequence[Judgement]) -> list[str]:
    """A sentence for each reason why some claims have no verdict."""
    by_reason = defaultdict(list)
    for judgement in judgements:
        if not judgement.verdict:
            by_reason[judgement.deciding.checks[0].absent].append(judgement.claim)
    sentences = []
    for reason, claims in by_reason.items():
        if reason == ABOUT_THE_PAPERS_DATA:
            sentences.append(f"The {len(claims)} claims about the paper's own figures do not apply to these data.")
        else:
            quoted = notes.listed(f"“{claim.claim.rstrip('.')}”" for claim in claims)
            sentences.append(f"Not tested ({reason}): {quoted}.")
    return sentences


with recorded(snakemake, __file__) as job:
    run = Run(job, [*by_what_they_stand_for(job), *on_whole_treebanks(job)])
    grid = Run(job, asked_for(job, job.settings.get("equal_terms", [])))
    data, shown, footnotes = [], [], []
    for place, (source, entries) in enumerate(job.settings["claims"]):
        # Only the first source's claims are tested on a user's own treebank.
        other_data = None if place else job.settings.get("other_data")
        wording = Wording(job.settings["published_with"], is_other_data=bool(other_data))
        stated = [Claim.model_validate(entry) for entry in entries]
        judgements = [judged(claim, job, run, grid, other_data) for claim in stated]
        tested = [judgement for judgement in judgements if judgement.verdict]
        if place and not tested:
            continue
        data += [as_data(source, judgement, wording) for judgement in judgements]
        shown += [[], [f"The {source}", *HEADER[1:]]]
        opening = f"Verdict on {other_data}" if other_data else "Verdict"
        shown += [row for judgement in tested for row in as_shown(judgement, wording, opening)]
        footnotes += not_tested(judgements)

    frame = pd.DataFrame(data)
    explained = {FURTHER: "further_evidence", EQUAL: "on_equal_terms"}
    caption = [CAPTION, *(text for text, column in explained.items() if frame[column].any())]
    if frame.loc[frame["verdict"] != "", "published"].any():
        caption.append(CITED)
    table = Table("Each claim and its verdict", frame, shown, footnotes, " ".join(caption))
    table.save(job.outputs[0])
