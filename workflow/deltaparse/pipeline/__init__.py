"""The workflow without Snakemake: a plan of jobs made from config, and the steps that run them."""
