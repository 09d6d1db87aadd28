"""Cohen's d and UUAS of ever closer estimates of one score, against what they cost."""

from itertools import takewhile

import pandas as pd
from matplotlib.ticker import LogLocator

from deltaparse.evaluate import bootstrap_interval
from deltaparse.methods import scorer_settings
from deltaparse.report.plot import PAGE, Plot, legend_above, look, nothing, panels, style
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import effect, paired, paired_effects
from deltaparse.study.counts import each_result, gold_and_trees, on_shared_sentences, read_counts, scored_pairs
from deltaparse.study.job import Job, recorded

COLUMNS = ["system", "run_with", "pieces", "d", "d_low", "d_high", "uuas", "uuas_low", "uuas_high"]
KEY = (
    "Bars are 95% intervals. The cost is estimated from the settings. Since joint scores a small table whole, fewer "
    "candidates can cost more. A measure has levelled off once it is not measurably below the closest estimate's."
)


def pieces_a_sentence(job: Job, facts: Facts, sentences: "pd.Series[int]") -> float:
    gold = gold_and_trees(job, facts)
    scorers = [scorer_settings(scorer["settings"]) for scorer in facts["scorers"]]
    lengths = [len(gold[number][0].text.scored) for number in sentences]
    return sum(scorer.work(length) for scorer in scorers for length in lengths) / len(lengths)


def levelling(data: pd.DataFrame, name: str, measure: str) -> str:
    """The first rung from which none is measurably below the last. Cost is no guide to their order."""
    if data[f"{measure}_high"].isna().any():
        return f"The sample is too small to say where {name} levels off."
    from_the_top = reversed(data.to_dict("records"))
    level = list(takewhile(lambda rung: rung[f"{measure}_high"] >= 0, from_the_top))
    if len(level) < 2:
        return f"{name} has not levelled off: it still rises at the closest estimate."
    return f"{name} levels off at “{level[-1]['run_with']}”."


with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job)
    rungs = list(each_result(on_shared_sentences(counts, counts)))
    rows, scores = [], []
    for facts, found in rungs:
        scores.append(scored_pairs(job, facts).merge(found["sentence"].drop_duplicates()))
        first = found.drop_duplicates("sentence")
        uuas = (
            first["right_edges"].sum() / first["edges"].sum(),
            *bootstrap_interval(first["right_edges"], first["edges"]),
        )
        cost = pieces_a_sentence(job, facts, first["sentence"])
        rows.append((facts["label"], notes.in_brief(facts), cost, *effect(scores[-1]), *uuas))
    data = pd.DataFrame(rows, columns=COLUMNS)

    shared = len(first) if rungs else 0
    title = f"Ever closer estimates, on {shared} sentences of {counts['dataset'][0]}"
    figure, both = panels(title, PAGE, 2.3, columns=2, sharex=True)
    if data.empty:
        nothing(both[0], "no estimate was run")
        Plot(figure, data).save(job.outputs[0])
    else:
        below_top = [
            paired(found, rungs[-1][1]) | paired_effects(pairs, scores[-1])
            for (_, found), pairs in zip(rungs, scores, strict=True)
        ]
        gaps = ["d_gain", "d_gain_low", "d_gain_high", "gain", "gain_low", "gain_high"]
        data = data.join(pd.DataFrame(below_top)[gaps])
        has_a_wide_range = data["pieces"].max() > 100 * data["pieces"].min()
        for axes, measure, name in zip(both, ("d", "uuas"), ("Cohen's d", "UUAS"), strict=True):
            for row in data.to_dict("records"):
                point = look(row["system"], linestyle="")
                axes.plot(row["pieces"], row[measure], label=row["run_with"], **point)
                low, high = row[f"{measure}_low"], row[f"{measure}_high"]
                axes.vlines(row["pieces"], low, high, point["color"])
            axes.set(xscale="log", xlabel="pieces through the models, for each sentence", ylabel=name)
            axes.xaxis.set_major_locator(LogLocator(subs=(1,) if has_a_wide_range else (1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.minorticks_off()
            axes.grid()
        legend_above(both[0], 4)
        caption = [KEY, levelling(data, "Cohen's d", "d_gain"), levelling(data, "UUAS", "gain")]
        Plot(figure, data, caption).save(job.outputs[0])
