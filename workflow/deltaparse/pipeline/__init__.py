"""The workflow's side of the library: what config asks for, and the steps that rules run. Snakemake owns the graph."""
