"""Fetch and check the minimal pairs, and take the profile's sample of them."""

from deltaparse.pairs.suites import read_items
from deltaparse.profile.formats import write_items
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    items = read_items(job.settings["locations"]["names"], job.settings["sample"], job.settings["seed"])
    write_items(job.outputs[0], items)
    job.facts = {"items": len(items), "suites": len({item.suite for item in items})}
