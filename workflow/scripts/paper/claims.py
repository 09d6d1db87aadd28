"""A verdict on each claim of the two sources."""

from collections.abc import Iterator

import pandas as pd

from deltaparse.files import published
from deltaparse.report.render import Table
from deltaparse.study.analysis.claims import Claim, Finding, Run, decide, departures, statistic
from deltaparse.study.counts import Result, asked_for, stored_results
from deltaparse.study.job import Job, recorded

COLUMNS = ["source", "where", "claim", "published", "statistic", "ours", "rule", "verdict", "differs", "remark"]
# Of the finding on which the verdict does not rest, where the sampler and a cheaper estimator both have one.
COLUMNS += ["other_statistic", "other", "other_verdict"]
CAPTION = (
    "Brackets hold 95% intervals over sentences, and a comparison is a paired difference. A claim is reproduced if "
    "our intervals obey its rule, and not reproduced if they contradict it. The notes say how the run differs from the "
    "source's. Published figures are citations. The TSV file defines each statistic."
)


def on_whole_treebanks(job: Job) -> Iterator[Result]:
    """The study of languages has the adjacent baseline on all of each treebank, as the CPMI study had."""
    for language, path in job.settings["languages"].items():
        dataset = f"pud-{language.lower()}"
        if cited := published(dataset, "adjacent signed projective"):
            for facts, counts in stored_results(job.listed(path)):
                yield facts | {"cite": f"whole-{dataset}", "published": cited}, counts


def in_a_cell(claim: Claim, finding: Finding, beside: Finding | None) -> str:
    """The figures on which the verdict rests come first."""
    if finding.claim != claim:
        return f"sampler: {finding} (estimator: {beside})" if beside else f"sampler: {finding}"
    return f"{finding} (sampler, undecided: {beside})" if beside else str(finding)


with recorded(snakemake, __file__) as job:
    run = Run(job, [*asked_for(job, job.settings["rows"]), *on_whole_treebanks(job)])
    records, marked, sampler = [], dict[str, str](), job.settings.get("sampler")
    shown = [["", "claim", "published", "ours", "rule", "verdict", "notes"]]
    for source, entries in job.settings["claims"]:
        rows, has_results = [], False
        for claim in map(Claim.model_validate, entries):
            finding, beside = decide(run, claim, sampler)
            results = finding.results
            if claim.if_run and not results:
                continue
            rule = claim.rule if claim.needs == "all" else f"mostly {claim.rule}"
            ours, decided = str(finding), finding.verdict
            differs = list(
                dict.fromkeys(part for facts in results for part in departures(facts, job.settings["published_with"]))
            )
            stated = claim.where, claim.claim, claim.published
            judged = statistic(finding.claim), ours, rule, decided, "; ".join(differs), claim.remark
            other = (statistic(beside.claim), str(beside), beside.verdict) if beside else ("", "", "")
            records.append((source, *stated, *judged, *other))

            remarks = [claim.remark] if claim.remark and results else []
            marks = [marked.setdefault(part, str(len(marked) + 1)) for part in differs + remarks]
            rows.append([*stated, in_a_cell(claim, finding, beside), rule, decided, " ".join(sorted(marks, key=int))])
            has_results |= bool(results)
        shown += [[f"The {source}"], *rows] if has_results else [[f"The {source}: nothing that it claims was run"]]
    footnotes = [f"({mark}) {part}." for part, mark in marked.items()]
    Table("Each claim and its verdict", pd.DataFrame(records, columns=COLUMNS), shown, footnotes, CAPTION).save(
        job.outputs[0]
    )
