"""Gives a parser's recipe what it runs on: models, a lexicon, trained weights, a tagger and a grammar."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.errors import ConfigError, InputError
from deltaparse.methods import scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.methods.resources import Resources
from deltaparse.methods.shipped import SHIPPED, EncoderParser
from deltaparse.methods.student import Student
from deltaparse.models.hub import Checkpoint, is_folder, locate
from deltaparse.parser.options import Recipe
from deltaparse.parser.tagging import ModelTagger, ShippedTagger
from deltaparse.progress import log
from deltaparse.stored import load_weights
from deltaparse.systems.catalogue import Catalogue
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    from deltaparse.methods.dmv.grammar import Grammar

Equipped = tuple[Scorer, Resources]


def files_by_role(name: str, recipe: Recipe, lexicon: str | Path | None, trained: str | Path | None) -> dict[str, Path]:
    """The file `trained` is a grammar's or a scorer's own, or else it has a parser's weights."""
    if trained and not Path(trained).is_file():
        raise InputError(f"{trained}: no such file")
    grammar = recipe.system.grammar
    if grammar and not (lexicon or trained):
        raise ConfigError(f"{name} needs a stored grammar (--trained FILE), or --lexicon TREEBANK to train on")
    needs = {need for method in recipe.scorers.values() for need in method.needs}
    role_of_trained = "trained" if grammar or "trained" in needs else "heads"
    files = {"corpus": lexicon, role_of_trained: trained}
    return {role: Path(path) for role, path in files.items() if path}


class _Models(Mapping[str, Checkpoint]):
    """Finds a model, downloading it if need be, only when a scorer asks for it."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models

    def __getitem__(self, role: str) -> Checkpoint:
        model = self._models[role]
        return locate(model.name, model.revision, allow_pickle=model.allow_pickle, prefer_cache=True)

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


@dataclass(frozen=True)
class Supplies:
    """What the user gave. It overrides config."""

    config: Catalogue
    models: Mapping[str, str | Path | None]
    lexicon: Lexicon | None
    files: Mapping[str, Path]
    seed: int
    device: str
    precision: Precision | None

    def tagged_text(self) -> Iterator[Text]:
        if "corpus" in self.files:
            yield from (sentence.text for sentence in read_without_trees(self.files["corpus"]))

    def equip(self, name: str, scorer: Scorer) -> Equipped:
        """The scorer with its models and files. No model loads yet."""
        for need, option in (("corpus", "--lexicon TREEBANK"), ("trained", "--trained FILE")):
            if need in scorer.needs and need not in self.files:
                raise ConfigError(f"{name} needs {option}")
        roles = [role for role in self.models if hasattr(scorer, role)]
        models = {role: self.config.model(str(self.models[role] or getattr(scorer, role))) for role in roles}
        precision = self.precision or scorer.precision or self.config.precision
        resources = Resources(self.seed, _Models(models), self.lexicon, self.files, precision, self.device)
        resources.tagged_text = self.tagged_text
        if isinstance(scorer, EncoderParser):
            _, about = load_weights(scorer.weights(resources), scorer.method)
            if scorer.trains_on_gold_trees and "heads" not in self.files and not about.get("supervised"):
                raise ConfigError(f"{name} is not shipped, so it needs --trained FILE")
            # A student's file names its encoder, which may be the other student's.
            is_left_to_file = scorer.method == "student" and name in SHIPPED and not self.models["encoder"]
            is_left_to_file &= not is_folder(models["encoder"].name)
            if is_left_to_file or models["encoder"] == Model(name=about["encoder"]):
                models["encoder"] = Model(name=about["encoder"], revision=about["revision"])
            # A parser never trains, and uses the first seed's heads, on the layers that they were trained on.
            layers = {key: about[key] for key in ("layers", "depth") if key in about}
            scorer = scorer_settings(scorer.model_dump() | layers | {"training": None})
        return scorer, resources


class Equipment:
    """A recipe's scorers, ready to run, and whatever else is made from the user's files."""

    def __init__(self, recipe: Recipe, supplies: Supplies, window: int | None) -> None:
        self._recipe, self._supplies = recipe, supplies
        self._say_what_is_missing()
        self.scorers: dict[str, Equipped] = {}
        for name, method in recipe.scorers.items():
            if method.has_pos and not supplies.lexicon:
                method = method.with_pos(False)
            if window:
                method = method.model_copy(update={"window": window})
            self.scorers[name] = supplies.equip(name, method)

    def _say_what_is_missing(self) -> None:
        methods, supplies = self._recipe.scorers, self._supplies
        if not supplies.lexicon and any(method.has_pos for method in methods.values()):
            log.warning("there is no lexicon (--lexicon TREEBANK), so the pos constraint is off")
        for name, method in methods.items():
            if "treebank" in method.needs and "corpus" not in supplies.files:
                log.warning("there is no tagged treebank (--lexicon TREEBANK), so %s cannot learn word order", name)

    def tagger(self, name: str | Path | None, *, retag: bool) -> ModelTagger | ShippedTagger | None:
        """The tagger that these options ask for. A recipe that tags for itself needs none of the shipped ones."""
        supplies = self._supplies
        if name and name not in SHIPPED:
            return ModelTagger(str(name), supplies.device)
        if self._recipe.tags_itself or not (name or retag):
            return None
        shipped = str(name or "one-pass")
        return ShippedTagger(*supplies.equip(shipped, supplies.config.scorer(shipped)))

    def unchosen_models(self) -> dict[str, Model]:
        """By role, those that the user has named neither as an option nor in a scorer."""
        config = self._supplies.config
        models: dict[str, Model] = {}
        for method, _ in self.scorers.values():
            for role in method.roles:
                reference = getattr(method, role)
                if not self._supplies.models[role] and reference in config.models:
                    models[role] = config.model(reference)
        return models

    @cached_property
    def supervision(self) -> str | None:
        """What gold trees the parser has learnt from, if any."""
        for scorer, resources in self.scorers.values():
            if isinstance(scorer, Student):
                _, about = load_weights(scorer.weights(resources), "student")
                if about.get("adapted"):
                    return "this parser has learnt from corrected trees"
                if about.get("supervised"):
                    return f"this parser has learnt from the gold trees of {len(about['texts'])} treebanks"
        return None

    @cached_property
    def grammar(self) -> "Grammar | None":
        """The stored grammar, or else one that is trained now. None if the system has no grammar."""
        if not (settings := self._recipe.system.grammar):
            return None
        from deltaparse.methods.dmv.grammar import Grammar, train

        files = self._supplies.files
        if "trained" in files:
            return Grammar.load(files["trained"])
        grammar, _ = train(self._supplies.tagged_text(), settings, str(files["corpus"]))
        return grammar
