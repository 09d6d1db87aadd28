SHELL := bash
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
INSTALL ?= $(BIN)/pip install
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-all test-slurm test-install lint soak scale raw-text corrections starting command-speed estimates estimators blimp pairs-speed surprisal reference-profile host gpu-check rebuild reference rulegraph schema

# Snakemake prints five lines for each job. The demo keeps only its progress at each tenth.
CHATTER := ^(Select jobs|Execute [0-9]+ jobs|Finished jobid|\[.*\]$$|[0-9]+ of [0-9]+ steps \([0-9]*[1-9]%\))

demo: $(READY)
	@set -o pipefail; $(BIN)/snakemake --cores 2 --quiet rules host reason --configfile config/demo.yaml 2>&1 \
		| grep --line-buffered -vE '$(CHATTER)'

test: $(READY)
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow and not slurm and not install"

test-all: test
	$(BIN)/pytest -n 2 --dist worksteal -m slow

test-slurm: $(READY)
	tests/slurm/with-cluster.sh $(BIN)/pytest -m slurm tests/slurm

test-install: $(READY)
	$(BIN)/pytest -m install tests/test_installed.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

soak: $(READY)
	$(BIN)/python tests/soak.py 500 0

scale: $(READY)
	PYTHONPATH=tests $(BIN)/python benchmarks/scale.py 1000 10000

raw-text: $(READY)
	$(BIN)/python benchmarks/raw_text.py results/raw-text.tsv

corrections: $(READY)
	$(BIN)/python benchmarks/corrections.py results/calibration.tsv results/adaptation.tsv

EWT := results/treebanks/en_ewt-ud
estimates: $(READY)
	$(BIN)/snakemake $(EWT)-dev-r2_11.conllu $(EWT)-train-r2_11.conllu --cores 1 --quiet all
	$(BIN)/python benchmarks/estimates.py $(EWT)-dev-r2_11.conllu $(EWT)-train-r2_11.conllu

estimators: $(READY)
	$(BIN)/snakemake results/sentences/ewt-dev-10.conllu --cores 1 --quiet all
	$(BIN)/python benchmarks/estimators.py results/sentences/ewt-dev-10.conllu results/estimators.tsv

host: $(READY)
	$(BIN)/snakemake $(EWT)-dev-r2_11.conllu $(EWT)-train-r2_11.conllu --cores 1 --quiet all
	PYTHONPATH=tests $(BIN)/python benchmarks/host.py $(EWT)-dev-r2_11.conllu $(EWT)-train-r2_11.conllu b3b5991 results/host.tsv

starting: $(READY)
	$(BIN)/python benchmarks/starting.py results/starting.tsv

command-speed: $(READY)
	$(BIN)/snakemake $(EWT)-dev-r2_11.conllu --cores 1 --quiet all
	$(BIN)/python benchmarks/command_speed.py $(EWT)-dev-r2_11.conllu b3b5991 results/command-speed.tsv

surprisal: $(READY)
	$(BIN)/snakemake $(EWT)-dev-r2_11.conllu --cores 1 --quiet all
	$(BIN)/pip install --quiet --constraint envs/requirements.txt minicons
	$(BIN)/python benchmarks/surprisal.py $(EWT)-dev-r2_11.conllu results/surprisal.tsv

# SAMPLE=100 takes that many items of each paradigm.
blimp: $(READY)
	$(BIN)/python benchmarks/blimp.py results/blimp.tsv $(SAMPLE)

pairs-speed: $(READY)
	$(BIN)/pip install --quiet --constraint envs/requirements.txt minicons
	$(BIN)/python benchmarks/pairs_speed.py results/pairs-speed.tsv

PROFILED := openai-community/gpt2 distilbert/distilgpt2 openai-community/gpt2-medium openai-community/gpt2-large \
	EleutherAI/pythia-70m distilbert/distilbert-base-cased google-bert/bert-base-cased FacebookAI/roberta-base
reference-profile: $(READY)
	$(BIN)/deltaparse profile $(PROFILED) -o results/profile
	$(BIN)/python benchmarks/reference_profile.py results/profile/profile.tsv

gpu-check: $(READY)
	HF_HUB_OFFLINE=1 $(BIN)/deltaparse gpu-check

# RESULTS="table1 figure2" rebuilds only those.
rebuild: $(READY)
	$(BIN)/deltaparse rebuild results/reference results/rebuilt $(RESULTS)

# After a run with config/cpu.yaml and config/reference.yaml. Records of tables and figures stay loose, to be browsed.
RUN ?= results
NEXT := results/.next-reference
ZIPPED := $$(ls -d */ | grep -vE '^(tables|figures)/')
reference: $(READY)
	rm -rf $(NEXT)
	$(BIN)/deltaparse archive $(RUN) $(NEXT)
	cd $(NEXT)/provenance && python -m zipfile --create records.zip $(ZIPPED) && rm -r $(ZIPPED)
	cp results/reference/README.md $(NEXT) && rm $(NEXT)/.copy-of.json
	rm -r results/reference && mv $(NEXT) results/reference

rulegraph: $(READY)
	$(BIN)/snakemake table1 table2 table3 table4 table5 figure2 figure3 figure4 figure5 --rulegraph | dot -Tsvg > docs/rulegraph.svg

schema: $(READY)
	$(BIN)/python -m deltaparse.study.manual

$(READY): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --constraint envs/requirements.txt --editable ".[dev,word2vec,xlm]"
	touch $@
