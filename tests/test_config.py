import re
import sys

import jsonschema
import pytest
import yaml

from deltaparse import Parser, read
from deltaparse.config.merging import merge, over_defaults, paper_values, read_values, workflow_values
from deltaparse.errors import ConfigError
from deltaparse.parser.options import WORKFLOW_KEYS
from deltaparse.studies import plan_studies
from deltaparse.study.config import Config
from deltaparse.study.manual import reference, schema
from deltaparse.systems.catalogue import Catalogue
from helpers import REPOSITORY, pending, run
from tiny import DEMO

CONFIGS = sorted((REPOSITORY / "config").glob("*.yaml"))


@pytest.mark.slow
@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_shipped_configs_make_both_studies_and_fit_the_schema(path, tmp_path):
    below = [path.with_name("cpu.yaml")] if path.name == "reference.yaml" else []
    rules = pending(read_values(*below, path), tmp_path, "all", "cpmi")
    assert {
        *(f"{kind}{n}" for kind in ("table", "figure") for n in range(1, 6)),
        "cpmi_languages_table",
    } <= rules.keys()
    jsonschema.validate(yaml.safe_load(path.read_text()), yaml.safe_load(schema()))


def test_a_language_from_another_release_says_so():
    cpmi = {"languages": ["Thai", "Czech"], "releases": {"Czech": "2.9"}}
    study = plan_studies(merge(read_values(), {"cpmi": cpmi}))
    found = {label: study.inventory.datasets[name].source.release for name, label in study.cpmi.languages.items()}
    assert found == {"Thai": "2.7", "Czech (release 2.9)": "2.9"}


def test_a_length_limit_reaches_every_language():
    study = plan_studies(merge(read_values(), {"cpmi": {"languages": ["Thai", "Czech"], "max_words": 7}}))
    assert [study.inventory.datasets[name].max_words for name in study.cpmi.languages] == [7, 7]


def test_the_papers_config_is_short_and_has_only_the_paper():
    text = (REPOSITORY / "config/config.yaml").read_text()
    assert len(text.splitlines()) <= 120
    assert not {"cpmi", "languages", "systems", "constraints"} & yaml.safe_load(text).keys()


def test_the_commented_examples_in_the_papers_config_are_valid():
    text = (REPOSITORY / "config/config.yaml").read_text()
    uncommented = re.sub(r"(?m)^  # (?=german:|forest:|  )", "  ", text)
    paper = plan_studies(workflow_values(yaml.safe_load(uncommented), {})).paper
    assert "german" in paper.datasets and len(paper.table3) == 16


def test_a_dataset_or_a_switch_that_is_deleted_from_the_papers_config_is_gone():
    project = paper_values()
    del project["datasets"]["ewt-test-10"], project["ablation"]["pos"]
    plans = plan_studies(workflow_values(project, {}))
    assert "ewt-test-10" not in plans.inventory.datasets and len(plans.paper.table3) == 4


OWN_ENTRIES = {
    "constraints": "constraints: {NAME: {leaves: [DET]}}\nsystems: {mine: {scores: [random], constraints: NAME}}",
    "scorers": "scorers: {NAME: {method: distance}}\nsystems: {mine: {scores: [NAME]}}",
    "systems": "systems: {NAME: {scores: [random]}, mine: {scores: [adjacent]}}",
}


@pytest.mark.parametrize(
    ("section", "name"),
    [
        ("constraints", "rules"),
        *(("scorers", name) for name in ("rules", "one-pass", "student", "pmi", "gpt2")),
        *(("systems", name) for name in ("rules", "student", "best", "dmv")),
    ],
)
def test_an_entry_of_the_users_own_is_not_mixed_with_ours_of_that_name(tmp_path, section, name):
    def outcome(name):
        (path := tmp_path / f"{name}.yaml").write_text(OWN_ENTRIES[section].replace("NAME", name))
        system = name if section == "systems" else "mine"
        inventory = plan_studies(read_values(path)).inventory
        constraints = inventory.constraints[inventory.systems[system].constraints]
        return constraints, [parse.heads for parse in Parser(system=system, config=path).parse_all(read(DEMO))]

    assert outcome(name) == outcome("other")


def test_what_was_built_on_a_replaced_entry_is_left_out_and_named(caplog):
    given = {"scorers": {"pmi": {"method": "distance"}, "mlmbias": {"method": "adjacent"}}}
    given["systems"] = {"conditional-pmi": {"tables": ["table1"]}}
    plans = plan_studies(workflow_values(paper_values(), given))
    assert not plans.inventory.systems["pmi"].absolute and "conditional-pmi" not in plans.inventory.systems
    assert "pmi" not in plans.paper.report.paper and "pmi" not in plans.paper.report.names
    assert "left out: conditional-pmi, mlmbias, pmi" in caplog.text


def test_a_scorer_of_ours_stays_for_the_users_system_when_our_system_of_that_name_is_replaced():
    given = {"systems": {"rules": {"scores": ["random"]}, "mine": {"scores": ["rules"]}}}
    assert plan_studies(workflow_values(paper_values(), given)).inventory.scorer(None, "rules").method == "rules"


@pytest.mark.parametrize(
    "change",
    [
        "constraints: {rules: {leaves: [DET]}}",
        "constraints: {paper: {adjacent: 0.3}}\nsystems: {mine: {scores: [pmi], constraints: paper}}",
        "systems: {one-pass: {scores: [one-pass, pmi]}}",
        "scorers: {joint: {method: delta-energy}}\nsystems: {delta-energy: {scores: [joint]}}",
        "scorers: {pmi: {method: pmi, window: 3}}",
    ],
)
def test_a_change_to_a_default_is_merged_into_it(change):
    given = yaml.safe_load(change)
    assert over_defaults(read_values(), given) == merge(read_values(), given)


def test_the_stored_schema_is_current_and_strict():
    assert (REPOSITORY / "workflow/schemas/config.schema.yaml").read_text() == schema(), "run make schema"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"datasets": {"x": {"max_word": 3}}}, yaml.safe_load(schema()))


def test_every_key_is_in_the_manual():
    manual, document = (REPOSITORY / "config/README.md").read_text(), Config.model_json_schema()
    assert manual == reference(), "run make schema"
    keys = {key for section in (document, *document["$defs"].values()) for key in section["properties"]}
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("shard: 3", "unknown key 'shard'; the nearest valid one is 'shards'"),
        ("scorers: {delta-energy: {sample: 3}}", "scorers.delta-energy: unknown key 'sample'.*'samples'"),
        ("datasets: {pud: {scorers: {pmi: {windw: 3}}}}", "datasets.pud.scorers.pmi: unknown key 'windw'.*'window'"),
        ("datasets: {pud: {source: {release: 2.10}}}", "datasets.pud.source.release: put this value in quotes"),
        (
            "datasets: {x: {source: {ud: Norwegian-Bokmaal, release: '2.7', language: no}}}",
            "language: put this value in quotes",
        ),
        ("datasets: {x: {source: a.conllu, train: a.conllu}}", "train is the evaluated treebank"),
        ("datasets: {../x: {source: a.conllu}}", "should match pattern"),
        ("shards: 1000000000", "shards: Input should be less than or equal to 10000"),
        ("shards: 0", "shards: Input should be greater than 0, not 0"),
        ("systems: {best: {constraints: bets}}", "systems.best.constraints: unknown constraint set 'bets'.*'best'"),
        ("constraints: {leaves: {sides: {VERB: left}}}", "needs projective"),
        ("scorers: {mine: {method: forward_cmi}}", "unknown method 'forward_cmi'.*'forward-cmi'"),
        ("constraints: {none: {decoder: projectve}}", "constraints.none.decoder: unknown decoder.*'projective'"),
        ("constraints: {released: {forest: true}}", "constraints.released: a table derives another"),
        ("scorers: {delta-energy-no-pos: {method: pmi}}", "Table 3 needs it to be delta-energy without pos"),
        ("ablation: {x: {title: X}}", "ablation.x: give one of scorer, system and constraints"),
        ("ablation: {x: {scorer: {windw: 2}}}", "ablation.x: scorer: unknown key 'windw'.*'window'"),
        ("ablation: {x: {constraints: {forst: false}}}", "ablation: unknown key 'forst'.*'forest'"),
        ("ablation: {x: {scorer: {window: 0}}}", "ablation: .*window.*greater than 0"),
        ("datasets: {x: {source: 'my{a}.conllu'}}", r"datasets.x.source: .*braces in 'my\{a\}.conllu'"),
        ("datasets: {x: {source: a.conllu, train: '{b'}}", "datasets.x.train: .*braces"),
        ("models: {gibbs: './{run}'}", "the model .*braces"),
        ("pathvars: {results: 'out{1}'}", "pathvars.results: .*braces"),
        ("cpmi: {languages: [Finish]}", "unknown language 'Finish'.*'Finnish'"),
        ("cpmi: {releases: {Finish: '2.9'}}", "cpmi.releases: unknown language 'Finish'"),
        ("languages: {releases: {Finish: '2.9'}}", "languages.releases: unknown language 'Finish'"),
    ],
)
def test_mistakes_are_named(override, message):
    with pytest.raises(ConfigError, match=message):
        plan_studies(merge(read_values(), yaml.safe_load(override)))


def test_a_parser_passes_over_exactly_the_keys_of_the_workflow():
    assert set(WORKFLOW_KEYS) == Config.model_fields.keys() - Catalogue.model_fields.keys()


def test_reading_config_imports_no_torch_and_a_parser_nothing_of_the_studies():
    parse = "deltaparse.Parser(system='rules').parse(['a', 'b'], ['DET', 'NOUN'])"
    loaded = f"import sys, deltaparse; {parse}; print(*sys.modules)"
    modules = run(sys.executable, "-c", loaded).stdout.split()
    assert "deltaparse.methods.mlmbias" in modules and not {"torch", "deltaparse.study"} & set(modules)


def test_a_ud_treebank_by_name_and_release():
    added = {"datasets": {"x": {"language": "de", "source": {"ud": "German-HDT", "release": "2.11", "split": "dev"}}}}
    config = Config.of(merge(read_values(), added))
    assert config.datasets["x"].source.address.endswith("/UD_German-HDT/r2.11/de_hdt-ud-dev.conllu")
    assert "/0512d7cbf7d0b1220eb0dc69085c14a1001e268c/" in config.datasets["ewt-dev-10"].source.address
