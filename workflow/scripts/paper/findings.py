"""What the run found, in at most ten sentences."""

import pandas as pd

from deltaparse.report.render import Table, read_tsv
from deltaparse.study.analysis import findings
from deltaparse.study.analysis.accuracy import accuracy
from deltaparse.study.analysis.evidence import Wording
from deltaparse.study.counts import asked_for, each_result, facts_of, read_controls, read_counts, that_ran, tidy
from deltaparse.study.job import Job, recorded


def sentences_by_topic(job: Job) -> dict[str, str]:
    """A sentence is empty if the run has nothing to say on its topic."""
    settings = job.settings
    counts = that_ran(read_counts(job))
    results = {facts["label"]: facts for facts in facts_of(counts)}
    if not results:
        return {"data": f"No system could run on {settings['dataset']}."}
    # If the paper's own systems are not in the run, the first one that is stands in their place.
    main_results = [results[label] for label in settings["main_systems"] if label in results]
    main_results = main_results or list(results.values())[:1]
    main = main_results[0]
    is_other_data = bool(settings["other_data"])

    claims = read_tsv(job.input["claims"], {"verdict": str, "finding": str})
    claims = claims[claims["source"] == claims["source"].iloc[0]]
    systems = accuracy(counts, read_controls(job)).query("not is_control")
    main_row = systems[systems["system"] == main["label"]].iloc[0]
    in_table2 = systems[systems["system"].isin(settings["table2"])]
    grid = list(each_result(that_ran(tidy(asked_for(job, settings["grid"])))))

    sentences = {
        "data": findings.on_the_data(settings["data"], list(results.values()), settings["other_datasets"]),
        "models": findings.on_the_models(main_results, is_other_data=is_other_data),
        "sampler": findings.on_the_sampler(main, results.get(settings["sampler"])),
        "verdicts": findings.on_the_verdicts(claims, Wording((), is_other_data=is_other_data)),
    }
    for number, sentence in enumerate(claims["finding"].dropna(), 1):
        sentences[f"main claim {number}"] = sentence
    sentences["equal terms"] = findings.on_equal_terms(grid, main["label"])
    sentences["control"] = findings.on_the_control(main_row.to_dict())
    sentences["best"] = findings.on_the_best(in_table2)
    return sentences


with recorded(snakemake, __file__) as job:
    said = [(topic, sentence) for topic, sentence in sentences_by_topic(job).items() if sentence]
    data = pd.DataFrame(said, columns=["topic", "finding"])
    Table("What this run found", data, [["topic", "finding"], *said]).save(job.outputs[0])
