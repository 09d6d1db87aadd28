"""Measurements of speed and of the estimators' fidelity, and the sentences and models that they run on."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from deltaparse.config.base import Precision
from deltaparse.errors import InputError
from deltaparse.methods.resources import Resources
from deltaparse.models.hub import locate
from deltaparse.models.random import PREFIX, random_checkpoint
from deltaparse.study.runs.provenance import processor
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within
from deltaparse.treebank.sentence import Sentence


@dataclass(frozen=True)
class Setting:
    name: str
    sentences: list[Sentence]
    """Those of 2 to 10 words."""
    resources: Resources
    scratch: tempfile.TemporaryDirectory[str]

    @classmethod
    def of(
        cls, target: str, proposal: str, treebank: Path, lexicon: Path, device: str, precision: Precision
    ) -> "Setting":
        sentences = [sentence for sentence in read(treebank) if within(sentence, 10) and sentence.text.tags]
        if not sentences:
            raise InputError(f"{treebank}: no tagged sentence of 2 to 10 words")
        words, scratch = Lexicon.build(read(lexicon), str(lexicon)), tempfile.TemporaryDirectory()
        counts = words.words("any")
        known = [
            *(word for sentence in sentences for word in sentence.forms),
            *sorted(counts, key=lambda word: -counts[word]),
        ]
        models = {
            role: random_checkpoint(name, known, Path(scratch.name, role)) if name.startswith(PREFIX) else locate(name)
            for role, name in (("target", target), ("proposal", proposal))
        }
        models["encoder"] = models["proposal"]
        return cls(treebank.name, sentences, Resources(0, models, words, {}, precision, device), scratch)

    def sample(self, size: int) -> list[Sentence]:
        return [self.sentences[index] for index in subsample(self.sentences, size, 0)]

    def __str__(self) -> str:
        from deltaparse.models.device import describe

        resources = self.resources
        hardware = describe(resources.device, resources.precision)
        if resources.device.type == "cpu":
            hardware += f", {processor()}"
        return f"{resources.target.name} and {resources.proposal.name} in {resources.precision}, on {hardware}"
