"""What runs again after one change, and what does not."""

import re
import shutil
import zipfile

import pytest

import tiny
from deltaparse.config.merging import merge
from helpers import FINISHED, REPOSITORY, configure, pending, project, run, tiny_values

pytestmark = pytest.mark.slow
TREES = "results/trees/demo/forward-cmi.parquet"
SCORING = {"score", "gather_scores", "decode"}
EVERYWHERE = {"table2", "table4", "every_system", "comparisons", "summary", "grid", "explorer"}
SEPARATION = {"separation_by_length", "accuracy_by_length", "table1", "figure2", "figure3", "pair_scores"}
ABLATION = {"table3", "figure5"}
CPMI = {f"cpmi_{name}" for name in ("models", "variants", "lengths", "relations", "agreement")}
LANGUAGES = {"cpmi_languages_table", "cpmi_languages_figure", "cpmi-languages"}
# A system's trees under all its constraint sets are one file, and so are the control's.
READ_THE_DEMO = (
    EVERYWHERE | SEPARATION | ABLATION | LANGUAGES | {"table5", "figure4", "effects", "cpmi_models", "cpmi_variants"}
)


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({}, set()),
        ({"rates": {"gpu": 5}, "max_minutes": 60, "threads": 2}, set()),
        ({"report": {"grid": ["none", "paper"]}}, {"decode", "decode_control", *READ_THE_DEMO}),
        ({"report": {"rival": "pmi"}}, {"figure4", "effects"}),
        ({"report": {"comparisons": [["best", "pmi"]]}}, {"comparisons"}),
        ({"systems": {"pmi": {"tables": ["table2", "grid"]}}}, SEPARATION),
        ({"systems": {"best": {"distance": 2}}}, {"decode", *EVERYWHERE}),
        (
            {"constraints": {"right": {"sides": {"ADP": "left"}}}},
            {"decode", "decode_control", *READ_THE_DEMO},
        ),
        (
            {"systems": {"dmv": {"grammar": {"l2": 1}}}},
            {"train_grammar", "decode", "table4", "every_system", "comparisons", "summary", "explorer"},
        ),
        ({"scorers": {"mlmbias": {"sweeps": 4}}}, SCORING | EVERYWHERE - {"table2"}),
        (
            {"scorers": {"delta-energy": {"candidates": 5}}},
            SCORING | EVERYWHERE | SEPARATION | ABLATION | {"figure1", "figure4", "effects"},
        ),
        (
            {"cpmi": {"scorers": {"word2vec": {"training": {"size": 8}}}}},
            {"train_on_cpu", "score_on_cpu", "gather_scores", "decode_cpmi", *CPMI},
        ),
        ({"cpmi": {"scorers": {"mbert": {"window": 3}}}}, {"score", "gather_scores", "decode_cpmi", *LANGUAGES}),
    ],
    ids=lambda value: re.sub(r"\W+", "-", str(value)).strip("-") if isinstance(value, dict) else "",
)
def test_one_edit_to_config_reruns_exactly_these_rules(finished, model, tmp_path, change, rules):
    root = shutil.copytree(finished, tmp_path / "copy")
    found = pending(merge(tiny_values(model, **FINISHED), change), root, "all", "cpmi", "cpmi-languages")
    of_the_document = {"claims", "findings", "overview", "settings_table", "replication"}
    assert found.keys() - {"all", "cpmi", *of_the_document} == rules
    assert ("replication" in found) == bool(rules)


class Checkout:
    """A project with its own copy of the library, its model and its data, all by relative paths."""

    def __init__(self, folder, model, warm):
        local = {"source": "resources/demo-test.conllu", "train": "resources/demo-train.conllu", "subsample": 6}
        self.values = tiny_values(model, models={"target": "./causal"}, datasets={"demo": local})
        self.folder, self.warm = project(folder, self.values), warm
        for name in ("workflow", "resources", "envs"):
            shutil.copytree(REPOSITORY / name, folder / name, dirs_exist_ok=True)
        shutil.copytree(model("gpt2"), folder / "causal")

    def run(self, *command):
        done = run(*command, cwd=self.folder, env=self.warm | {"PYTHONPATH": str(self.folder / "workflow")})
        return done.stdout + done.stderr

    def rescored(self, target=TREES, **overrides):
        """How many sentences go through the model, and which rules run."""
        self.values = merge(self.values, overrides)
        configure(self.folder, self.values)
        output = self.run("snakemake", target, "--cores", "1")
        return sum(map(int, re.findall(r"(\d+) sentences to score", output))), set(re.findall(r"rule (\w+):", output))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))


@pytest.fixture
def checkout(model, tmp_path, warm):
    made = Checkout(tmp_path / "my checkout", model, warm)
    assert made.rescored()[0] == 6
    return made


def test_what_changes_a_score_rescores(checkout):
    tiny.build("gpt2", checkout.folder / "causal", seed=1)
    assert checkout.rescored()[0] == 6, "model revision"
    assert checkout.rescored(seeds=[3])[0] == 6, "seed"
    checkout.edit("resources/demo-train.conllu", "\tcat\t", "\tkitten\t")
    assert checkout.rescored()[0] == 6, "lexicon"
    checkout.edit(
        "workflow/deltaparse/methods/forward_cmi.py", "    sampled = True", "    sampled = True\n    version = 2"
    )
    assert checkout.rescored()[0] == 6, "algorithm"
    assert checkout.rescored(datasets={"demo": {"subsample": 8}})[0] == 2, "only the new sentences"


def test_what_does_not_costs_no_model_time(checkout):
    for name in ("methods/forward_cmi.py", "decode/spanning.py"):
        checkout.edit(f"workflow/deltaparse/{name}", '"""', '# A comment.\n"""Reworded. ')
    assert checkout.rescored() == (0, set()), "comments"
    checkout.edit("workflow/deltaparse/treebank/read.py", "a second root", "another root")
    assert checkout.rescored() == (0, {"decode"}), "the reader's code"
    assert checkout.rescored(constraints={"leaves": {"decoder": "projective"}}) == (0, {"decode"}), "decoder"
    assert checkout.rescored(shards=3) == (0, {"score", "gather_scores", "decode"}), "shard count"
    assert checkout.rescored(datasets={"more": {"source": "resources/example.conllu"}}) == (0, set()), "added dataset"
    checkout.folder = checkout.folder.rename(checkout.folder.with_name("moved"))
    assert checkout.rescored() == (0, set()), "moved checkout"
    shutil.rmtree(checkout.folder / "results/cache")
    (checkout.folder / "workflow/scripts/pipeline/score.py").touch()
    assert checkout.rescored() == (0, {"score", "gather_scores", "decode"}), "a newer script, even with no journal"


def test_a_changed_plot_is_only_drawn_again_and_the_report_has_its_chain(checkout):
    others = {name: {"tables": []} for name in checkout.values["systems"] if name != "forward-cmi"}
    checkout.rescored("figure3", systems=others)
    checkout.edit("workflow/scripts/paper/figure3.py", "UUAS by length", "UUAS by distance")
    assert checkout.rescored("figure3") == (0, {"figure3"})
    checkout.run("snakemake", "figure3", "--report", "report.zip")
    with zipfile.ZipFile(checkout.folder / "report.zip") as report:
        page = report.read("report/report.html").decode()
        (chain,) = (report.read(name).decode() for name in report.namelist() if name.endswith("figure3.txt"))
    assert "UUAS by the length of the gold edge" in page and '"Figures"' in page
    assert "fetch: treebanks/demo-test" in chain and "audit passed" in chain


def test_the_recipes_for_a_trainable_scorer_a_decoder_and_a_table(checkout):
    """Each is the file that docs/contributing.md shows, and its registration."""
    page = (REPOSITORY / "docs/contributing.md").read_text()
    for name, code in re.findall(r"```python\n# (workflow/\S+)\n(.*?)```", page, re.DOTALL):
        (checkout.folder / name).write_text(code)
    scorers, decoders = "workflow/deltaparse/methods/__init__.py", "workflow/deltaparse/systems/trees.py"
    checkout.edit(scorers, "\nSCORERS", "from deltaparse.methods.tag_pairs import TagPairs\n\nSCORERS")
    checkout.edit(scorers, "    Random,", "    Random,\n    TagPairs,")
    checkout.edit(decoders, "\nif TYPE_CHECKING", "from deltaparse.decode.star import star\n\nif TYPE_CHECKING")
    checkout.edit(decoders, '    "mst"', '    "star": star,\n    "mst"')
    with (checkout.folder / "workflow/rules/paper.smk").open("a") as rules:
        rules.write("\n\n" + re.search(r"```snakemake\n(.*?)```", page, re.DOTALL)[1])

    others = {name: {"tables": []} for name in checkout.values["systems"]}
    added = {"scorers": {"tags": {"method": "tag-pairs"}}, "constraints": {"star": {"decoder": "star"}}}
    _, rules = checkout.rescored(
        "edges", systems=others | {"mine": {"scores": ["tags"], "constraints": "star"}}, **added
    )
    assert {"train_on_cpu", "score_on_cpu", "decode", "edges"} <= rules
    edges = sum(len(sentence.edges) for sentence in tiny.read(checkout.folder / "results/sentences/demo.conllu"))
    assert (checkout.folder / "results/tables/edges.tsv").read_text() == f"system\tedges\nmine\t{edges}\n"
