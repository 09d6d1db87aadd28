"""Trains the one-pass parser's readout from tagged text. It is given `Text`s, which have no gold heads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from deltaparse.config.base import UPOS
from deltaparse.decode.directed import in_batches
from deltaparse.decode.projective import marginals
from deltaparse.errors import InputError
from deltaparse.methods.one_pass import CoTraining
from deltaparse.methods.one_pass.readout import Readout, Views
from deltaparse.methods.rules.rulebook import Rulebook, WordOrder
from deltaparse.models.encoder import Encoder
from deltaparse.progress import progress
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.select import subsample
from deltaparse.treebank.text import Matrix, Text

_DROPOUT, _WEIGHT_DECAY = 0.2, 0.05
_FIRST_SHARPNESS, _FIRST_EPOCHS, _TAGGER_EPOCHS = 1.5, 2, 6


@dataclass(frozen=True)
class Example:
    text: Text
    rulebook: Rulebook
    """With the word order of the sentence's language."""
    states: Tensor
    """[token, width]"""
    attention: Tensor
    """[word, word, attention map], over the words that are not punctuation."""

    @property
    def word_states(self) -> Tensor:
        return self.states[list(self.text.scored)]

    def of_layer(self, layer: int, depth: int) -> "Example":
        """From all layers' states side by side, one layer's, with the attention that made them."""
        maps_a_layer = self.attention.shape[-1] // depth
        maps = slice(max(layer - 1, 0) * maps_a_layer, layer * maps_a_layer)
        attention = self.attention[..., maps].clone()
        return replace(self, states=self.states[:, layer], attention=attention)


def training_texts(treebanks: Sequence[Path], settings: CoTraining, seed: int) -> list[tuple[list[Text], Rulebook]]:
    """Each treebank's sample, and the rules with the word order of all its sentences."""
    languages = []
    for wanted, path in zip(settings.texts, treebanks, strict=True):
        tagged = [sentence for sentence in read_without_trees(path) if sentence.text.tags]
        long_enough = [sentence for sentence in tagged if len(sentence.text.scored) > 2]
        usable = [sentence for sentence in long_enough if len(sentence.text) <= settings.max_tokens]
        if not usable:
            raise InputError(
                f"{wanted.source.file}: no tagged sentence of 3 to {settings.max_tokens} words to train on"
            )
        texts = [usable[index].text for index in subsample(usable, wanted.sentences, seed)]
        order = WordOrder.learn(sentence.text for sentence in tagged)
        languages.append((texts, Rulebook(settings.rules, order)))
    return languages


def examples_of(
    texts: Sequence[Text], rulebook: Rulebook, encoder: Encoder, layers: Sequence[int] | None
) -> list[Example]:
    """With the mean of these layers' states. For None, states are [token, layer, width] with every layer's."""
    found = {}
    for reading in encoder.read(texts):
        if layers is None:
            states = reading.states.movedim(0, 2)
        else:
            states = reading.states[list(layers)].mean(0)
        states, attention = states.cpu(), reading.attention.half().cpu()
        for row, number in enumerate(reading.numbers):
            text = texts[number]
            words = list(text.scored)
            own_states = states[row, : len(text)].clone()
            among_words = attention[row, words][:, words]
            found[number] = Example(text, rulebook, own_states, among_words)
    return [found[number] for number in range(len(texts))]


def _padded(squares: Sequence[Tensor]) -> Tensor:
    size = max(map(len, squares))
    result = squares[0].new_zeros((len(squares), size, size, *squares[0].shape[2:]))
    for row, square in zip(result, squares, strict=True):
        row[: len(square), : len(square)] = square
    return result


def _with_dropout(states: Tensor) -> Tensor:
    return states * (torch.rand_like(states) > _DROPOUT) / (1 - _DROPOUT)


def _fit(model: nn.Module, loss: Callable[[int], Tensor], batches: int, epochs: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * batches)
    for _ in range(epochs):
        for batch in torch.randperm(batches).tolist():
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
            schedule.step()


class _Trainer:
    """Holds the examples in batches of about one length."""

    def __init__(self, examples: Sequence[Example], settings: CoTraining, readout: Readout) -> None:
        self.examples, self.settings, self.readout = examples, settings, readout
        order = sorted(range(len(examples)), key=lambda number: len(examples[number].text.scored))
        starts = range(0, len(order), settings.batch)
        self.batches = [order[start : start + settings.batch] for start in starts]
        self.grammar = [example.rulebook.grammar(example.text) for example in examples]

    def _log_probabilities(self, views: Views, batch: int, *, dropout: bool) -> Tensor:
        """[view, sentence, head, dependent]: each word's distribution over its heads."""
        examples = [self.examples[number] for number in self.batches[batch]]
        word_states = [example.word_states for example in examples]
        states = self.readout.standardise(pad_sequence(word_states, batch_first=True))
        attention = _padded([example.attention for example in examples]).float()
        scores: Tensor = views(_with_dropout(states) if dropout else states, attention)
        lengths = torch.tensor([len(example.attention) for example in examples])
        is_padding = torch.arange(states.shape[1]) >= lengths[:, None]
        return scores.masked_fill(is_padding[:, :, None], -1e4).log_softmax(-2)

    def _opinions(self, views: Views) -> list[Matrix]:
        """For each example, [view, head, dependent]."""
        found = {}
        with torch.no_grad():
            for batch, numbers in enumerate(self.batches):
                both = self._log_probabilities(views, batch, dropout=False).double().numpy()
                for row, number in enumerate(numbers):
                    size = len(self.grammar[number])
                    found[number] = both[:, row, :size, :size]
        return [found[number] for number in range(len(self.examples))]

    def _by_language(self) -> Iterator[tuple[Rulebook, list[int], list[Text]]]:
        rulebooks = [example.rulebook for example in self.examples]
        for rulebook, run in groupby(range(len(rulebooks)), key=rulebooks.__getitem__):
            numbers = list(run)
            yield rulebook, numbers, [self.examples[number].text for number in numbers]

    def _learn(self, views: Views, targets: Sequence[Sequence[Matrix]], epochs: int) -> None:
        """`targets` has, for each view and example, the arcs' probabilities under that view's teacher."""

        def loss(batch: int) -> Tensor:
            wanted = []
            for of_view in targets:
                matrices = [torch.from_numpy(of_view[number]) for number in self.batches[batch]]
                wanted.append(_padded(matrices))
            log_probabilities = self._log_probabilities(views, batch, dropout=True)
            return -(torch.stack(wanted).float() * log_probabilities).sum()

        _fit(views, loss, len(self.batches), epochs, self.settings.rate)

    def first_targets(self) -> list[Matrix]:
        scores = []
        for rulebook, _, texts in self._by_language():
            scores += rulebook.scores(texts)
        return in_batches(marginals, [_FIRST_SHARPNESS * matrix for matrix in scores])

    def _next_targets(self, views: Views) -> list[list[Matrix]]:
        """A view's teacher is the other view with the rules. One that taught itself would keep its own errors."""
        opinions, rules = self._opinions(views), []
        for rulebook, numbers, texts in self._by_language():
            believed = [self.grammar[number] + opinions[number].mean(0) for number in numbers]
            corrections = zip(numbers, rulebook.corrections(texts, believed), strict=True)
            rules += [self.grammar[number] + correction for number, correction in corrections]
        targets = []
        for other in (1, 0):
            together = zip(rules, opinions, strict=True)
            teacher = [by_rules + both[other] for by_rules, both in together]
            sharpened = [self.settings.sharpness * matrix for matrix in teacher]
            targets.append(in_batches(marginals, sharpened))
        return targets

    def train_views(self, first_targets: Sequence[Matrix], label: str) -> Views:
        attention_maps = self.examples[0].attention.shape[-1]
        views = Views(len(self.readout.mean), attention_maps, self.settings.rank)
        bar = progress(label, self.settings.rounds)
        self._learn(views, [first_targets] * 2, _FIRST_EPOCHS)
        for _ in range(self.settings.rounds):
            self._learn(views, self._next_targets(views), epochs=1)
            bar.update(1)
        return views

    def train_tagger(self) -> None:
        def loss(batch: int) -> Tensor:
            examples = [self.examples[number] for number in self.batches[batch]]
            states = torch.cat([example.states for example in examples])
            states = _with_dropout(self.readout.standardise(states))
            tags = [tag for example in examples for tag in example.text.tags or ()]
            wanted = torch.tensor([UPOS.index(tag) for tag in tags])
            scores = self.readout.tag_scores(states)
            return nn.functional.cross_entropy(scores, wanted, reduction="sum")

        _fit(self.readout.tagger, loss, len(self.batches), _TAGGER_EPOCHS, 2 * self.settings.rate)


def co_train(examples: Sequence[Example], settings: CoTraining, seed: int) -> Readout:
    """On the CPU, since the chart and not the readout takes the time."""
    states = torch.cat([example.states for example in examples])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        readout = Readout(states.shape[1], [])
        readout.mean, readout.deviation = states.mean(0), states.std(0).clamp(min=1e-3)
        trainer = _Trainer(examples, settings, readout)
        trainer.train_tagger()
        first_targets = trainer.first_targets()
        for number in range(settings.seeds):
            readout.views.append(trainer.train_views(first_targets, f"training, seed {number}"))
    return readout.eval().requires_grad_(False)
