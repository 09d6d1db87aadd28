import jsonschema
import pytest
import yaml

from deltaparse.config.manual import reference, schema
from deltaparse.config.workflow import Config, load, merge, read_values, validate
from deltaparse.errors import ConfigError
from deltaparse.pipeline.cost import gigaflops, lengths
from deltaparse.pipeline.cpmi import plan_cpmi
from deltaparse.pipeline.plan import Plan
from deltaparse.pipeline.rules import Rules
from helpers import REPOSITORY

CONFIGS = sorted((REPOSITORY / "config").glob("*.yaml"))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_shipped_configs_plan_both_studies_and_fit_the_schema(path):
    rules = Rules(load(path))
    assert {*(f"{kind}{n}" for kind in ("table", "figure") for n in range(1, 6)), "cpmi-languages"} <= {
        *rules.paper,
        *rules.cpmi,
    }
    assert "total" in rules.cost("all")
    jsonschema.validate(yaml.safe_load(path.read_text()), yaml.safe_load(schema()))


def test_a_length_limit_reaches_every_language():
    plan = Plan(validate(merge(read_values(), {"cpmi": {"languages": ["Thai", "Czech"], "max_words": 7}})))
    jobs = plan.behind(plan_cpmi(plan)["cpmi-languages"])
    assert [job.settings["max_words"] for job in jobs if job.step == "select"] == [7, 7]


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
        ("datasets: {x: {source: {ud: German-GSD, release: '2.7'}}}", "needs language"),
        ("datasets: {x: {source: a.conllu, train: a.conllu}}", "train is the evaluated treebank"),
        ("datasets: {x: {source: a.conllu, lexicon: held-out}}", "needs subsample or max_words"),
        ("datasets: {../x: {source: a.conllu}}", "should match pattern"),
        ("shards: 0", "shards: Input should be greater than 0, not 0"),
        ("systems: {best: {constraints: bets}}", "systems.best.constraints: unknown constraint set 'bets'.*'best'"),
        ("constraints: {leaves: {sides: {VERB: left}}}", "needs projective"),
        ("scorers: {mine: {method: forward_cmi}}", "unknown method 'forward_cmi'.*'forward-cmi'"),
        ("cpmi: {languages: [Finish]}", "unknown language 'Finish'.*'Finnish'"),
    ],
)
def test_mistakes_are_named(override, message):
    with pytest.raises(ConfigError, match=message):
        Rules(validate(merge(read_values(), yaml.safe_load(override))))


def test_a_ud_treebank_by_name_and_release():
    added = {"datasets": {"x": {"language": "de", "source": {"ud": "German-GSD", "release": "2.11", "split": "dev"}}}}
    config = validate(merge(read_values(), added))
    assert config.datasets["x"].source.address.endswith("/UD_German-GSD/r2.11/de_gsd-ud-dev.conllu")
    assert "/0512d7cbf7d0b1220eb0dc69085c14a1001e268c/" in config.datasets["ewt-dev-10"].source.address


def test_the_cost_estimate_follows_the_sentences_and_the_settings(monkeypatch):
    monkeypatch.chdir(REPOSITORY)

    def work(**settings):
        values = merge(read_values(REPOSITORY / "config/demo.yaml"), {"scorers": {"forward-cmi": settings}})
        rules = Rules(validate(values))
        shards = [job for name, job in rules.plan.jobs.items() if name.startswith("shards/demo/forward-cmi/")]
        assert lengths(rules.plan, shards[0], rules.root)[0][:2] == [6, 7]
        return sum(gigaflops(rules.plan, job, rules.root) for job in shards)

    assert work(candidates=16) == pytest.approx(2 * work(shards=3)) == 4 * work(subsample=21)


def test_the_ablation_scores_twice_for_its_eight_cells():
    rules = Rules(load())
    assert len([job for job in rules.plan.behind(rules.paper["table3"]) if job.step == "gather"]) == 2
