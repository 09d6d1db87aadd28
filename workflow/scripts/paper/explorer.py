"""The page for browsing trees. It opens on the dataset `first`."""

from deltaparse.explorer import page
from deltaparse.explorer.gather import results_in, to_show
from deltaparse.stored import write_text
from deltaparse.study.job import recorded
from deltaparse.study.runs.provenance import record_of

with recorded(snakemake, __file__) as job:
    paths = [path.relative_to(job.root).as_posix() for path in (*job.input["trees"], *job.input["controls"])]
    results = results_in(record_of(job.root, path) for path in paths)
    results.sort(key=lambda facts: facts["dataset"] != job.settings["first"])
    write_text(job.outputs[0], page(to_show(job.root, results)))
