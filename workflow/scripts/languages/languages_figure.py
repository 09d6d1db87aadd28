"""UUAS and UAS of each system in each language."""

from deltaparse.report.plot import PAGE, Plot, intervals, legend_above, panels, style
from deltaparse.study.analysis.languages import COLUMNS, by_language, caption
from deltaparse.study.job import recorded

BOUNDS = {"uuas": ("ci_low", "ci_high"), "uas": ("uas_low", "uas_high")}

with recorded(snakemake, __file__) as job, style():
    unseen = job.settings.get("unseen", [])
    data = by_language(job)
    data = data.dropna(subset="uuas")
    figure, both = panels("Accuracy by language", PAGE, 0.8 + 0.25 * data["language"].nunique(), columns=2, sharey=True)
    for axes, (measure, (low, high)) in zip(both, BOUNDS.items(), strict=True):
        names = {"language": "label", "system": "series", measure: "value", low: "low", high: "high"}
        intervals(axes, data.rename(columns=names))
        axes.set_xlabel(measure.upper())
    legend_above(both[0], 5)
    Plot(figure, data[COLUMNS], caption(data, unseen)).save(job.outputs[0])
