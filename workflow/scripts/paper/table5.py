"""Table 5: perturbed masking with its released and its corrected softmax."""

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import key, share, why_not_run, with_interval, with_margin
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import facts_of, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

HEADER = ["dataset", "released", "corrected", "published", "corrected, no root", "released less corrected", "controls"]
FAULT = "The released softmax inflates every arc from the gold root, which its decoder is given."
LOW_CONTROL = (
    "The two controls are for the released and the corrected decoder. With no model's scores to outweigh its fault, "
    "the released one hangs nearly every word from the root. On long sentences that is far worse than adjacent words."
)

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job))

    shown = [HEADER]
    model_above = None
    for dataset, of_dataset in that_ran(counts).groupby("dataset", sort=False):
        rows = {row["system"]: row for row in data[data["dataset"] == dataset].to_dict("records")}
        released, corrected, rootless = rows["released"], rows["corrected"], rows["corrected-no-root"]
        if rootless["run_with"] != model_above:
            shown.append([f"With {rootless['run_with']}"])
        model_above = rootless["run_with"]
        test = paired(of_dataset.query("variant == 'released'"), of_dataset.query("variant == 'corrected'"))
        whole = facts_of(of_dataset)[0]["dataset_sentences"]
        shown.append(
            [
                notes.scope(facts_of(of_dataset)),
                with_margin(released, whole),
                with_margin(corrected, whole),
                share(corrected["published"]),
                with_margin(rootless, whole),
                with_interval(test, "gain"),
                f"{share(released['control_uuas'])} / {share(corrected['control_uuas'])}",
            ]
        )
    Table(
        "Table 5. Perturbed masking with its released and its corrected softmax",
        data[NAMES + MEASURES],
        shown + why_not_run(results),
        [LOW_CONTROL],
        f"{FAULT} {key(results)}",
    ).save(job.outputs[0])
