"""Each model or system of `compare` against the first: overall, by length and by relation."""

from deltaparse.evaluate.compare import LONGEST
from deltaparse.report import FEWEST_EDGES
from deltaparse.report.plot import COLUMN, Plot, intervals, legend_above, nothing, panels, style
from deltaparse.study.analysis.comparison import against_the_first, what_differs
from deltaparse.study.counts import facts_of, read_counts
from deltaparse.study.job import recorded

MOST_RELATIONS = 15
KEY = f"The {MOST_RELATIONS} commonest relations are shown, and nothing with under {FEWEST_EDGES} gold edges."

with recorded(snakemake, __file__) as job, style():
    data = against_the_first(job)
    commonest = (
        data.query("by == 'relation'").groupby("group")["edges"].max().astype(int).nlargest(MOST_RELATIONS).index
    )
    shown = data[((data["by"] != "relation") | data["group"].isin(commonest)) & (data["edges"] >= FEWEST_EDGES)]
    lengths = "length " + shown["group"].replace(str(LONGEST), f"{LONGEST}+")
    series = shown["a"].map(lambda label: label.rpartition("/")[2])
    if data["dataset"].nunique() > 1:
        series += " on " + shown["dataset"]
    shown = shown.assign(label=shown["group"].mask(shown["by"] == "length", lengths), series=series)

    title = f"Differences in UUAS from {job.settings['labels'][0][0]}"
    figure, (axes,) = panels(title, COLUMN, 1 + 0.17 * shown["label"].nunique())
    if shown.empty:
        nothing(axes, "no pair could be compared")
    else:
        intervals(axes, shown.rename(columns={"difference": "value", "ci_low": "low", "ci_high": "high"}))
        axes.axvline(0, color="0.3", linewidth=0.6, marker="")
        axes.set_xlabel("difference in UUAS")
        legend_above(axes, 1)
    footnotes = what_differs(facts_of(read_counts(job)), job.settings["differences"])
    Plot(figure, data, [KEY, *footnotes]).save(job.outputs[0])
