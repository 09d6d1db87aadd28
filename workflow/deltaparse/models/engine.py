"""What the causal, masked and tagging engines share: loading, limits, batching and counting."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor

from deltaparse.config.base import Precision
from deltaparse.errors import InputError, ModelError, TooLongError, WrongKindError
from deltaparse.models.align import PAD, Aligner, Ids, Pieces, as_rows, membership
from deltaparse.models.device import (
    accelerate,
    computing_in,
    computing_type,
    dtype_of,
    is_out_of_memory,
    prepare_for_gpu,
    send,
)
from deltaparse.models.hub import Checkpoint
from deltaparse.models.tokenizing import open_tokenizer
from deltaparse.models.turns import fetch
from deltaparse.progress import log
from deltaparse.treebank.text import Text

CPU = torch.device("cpu")
GPU_BATCH_TOKENS = 16384
# These number their positions from after that of the padding piece.
_POSITIONS_FROM_TWO = ("roberta", "camembert", "mpnet", "longformer", "ibert", "luke", "xmod", "data2vec-text", "esm")
T = TypeVar("T")


class Engine:
    """A model with its tokeniser. The weights load on first use, so that input can be checked before."""

    kind: ClassVar[str]

    def __init__(
        self,
        name: str,
        config: Any,
        tokenizer: Any,
        load: Callable[..., Any],
        device: torch.device,
        precision: Precision,
    ) -> None:
        self.name, self.device, self._load = name, device, load
        # A model that also reads pictures has its text model's settings in a part of its config.
        self.whole_config, self.config = config, config.get_text_config()
        self.aligner = Aligner(tokenizer)
        self.batch_tokens = 1024 if device.type == "cpu" else GPU_BATCH_TOKENS
        self.tokens_run, self.loading_seconds = 0, 0.0
        self.dtype = dtype_of(precision, device, getattr(config, "dtype", None))

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        """The transformers class that loads this kind of model, or None if the model is of another kind."""
        raise NotImplementedError

    @classmethod
    def open(cls, checkpoint: Checkpoint, device: torch.device = CPU, precision: Precision = "float32") -> Self:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        name, safe = checkpoint.name, {"local_files_only": True, "trust_remote_code": False}
        try:
            config = transformers.AutoConfig.from_pretrained(checkpoint.folder, **safe)
            tokenizer = open_tokenizer(checkpoint)
        except (OSError, ValueError, ImportError) as error:
            if "trust_remote_code" in str(error):
                raise ModelError(f"{name} needs its own Python code, which deltaparse never runs") from None
            cause = str(error).strip().splitlines()[0]
            raise ModelError(f"{name} cannot be loaded: {cause}") from None
        loader = cls.auto_class(config, tokenizer)
        if loader is None:
            raise WrongKindError(f"{name} (a {config.model_type} model) is not a {cls.kind}")

        def load(**options: Any) -> Any:
            pickled = not any(checkpoint.folder.glob("*.safetensors")) and checkpoint.allow_pickle
            try:
                model, report = loader.from_pretrained(
                    checkpoint.folder,
                    dtype=torch.float32,
                    use_safetensors=not pickled,
                    output_loading_info=True,
                    **safe,
                    **options,
                )
            except Exception as error:
                raise ModelError(f"{name}: its weights cannot be loaded ({error})") from None
            missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
            if missing:
                raise WrongKindError(f"{name} is not a {cls.kind}: it has no weights for {missing[0]}")
            return model

        engine = cls(name, config, tokenizer, load, device, precision)
        engine.require_embeddings(engine.own_pieces())
        return engine

    def own_pieces(self) -> Ids:
        """The pieces that the engine itself puts into a sentence."""
        return ()

    def require_embeddings(self, ids: Ids) -> None:
        """A tokeniser may know more pieces than its model. That of facebook/bart-large-cnn adds a mask."""
        size = self.config.vocab_size
        if beyond := [piece for piece in ids if piece >= size]:
            piece = self.aligner.tokenizer.convert_ids_to_tokens(beyond[0])
            raise ModelError(f"{self.name} has no embedding for {piece}, which is needed and is only in its tokenizer")

    def _on_the_host(self) -> Any:
        return self._load()

    def load(self) -> Any:
        """A fresh copy of the stock model."""
        return self._on_the_host().eval().requires_grad_(False).to(self.device)

    @cached_property
    def model(self) -> Any:
        """It reaches a GPU already in its working precision, so that it needs no room there for float32."""
        started, model = time.monotonic(), self._on_the_host().eval().requires_grad_(False)
        self.examine(model)
        self._prepare_layers(model)
        try:
            model.to(self.device)
        except torch.OutOfMemoryError:
            raise self.does_not_fit() from None
        self.prepare(model)
        self.tokens_run, self.loading_seconds = 0, time.monotonic() - started
        return model

    def _prepare_layers(self, model: Any) -> None:
        if self.device.type == "cpu":
            accelerate(model.base_model, self.dtype)
        else:
            prepare_for_gpu(model, self.dtype)

    def examine(self, model: Any) -> None:
        """Called once, with the stock model on the CPU."""

    def prepare(self, model: Any) -> None:
        """Called once, with the model as it will run."""

    @property
    def type_that_runs(self) -> str:
        return str(computing_type(self.device, self.dtype)).removeprefix("torch.")

    def does_not_fit(self) -> ModelError:
        can_be_halved = self.dtype == torch.float32 and self.device.type != "cpu"
        advice = "; try precision: half" if can_be_halved else ""
        return ModelError(f"{self.name} does not fit in the memory of {self.device}{advice}")

    def take_less_memory(self) -> bool:
        """Halve what runs at once. False if that is one token already."""
        if self.batch_tokens == 1:
            return False
        self.batch_tokens //= 2
        log.warning("out of memory; trying again with batches of %d tokens", self.batch_tokens)
        return True

    def run_body(self, model: Any, **inputs: Any) -> Any:
        self.tokens_run += inputs["input_ids"].numel()
        with torch.inference_mode(), computing_in(self.device, self.dtype):
            return model.base_model(**inputs)

    def require_finite(self, values: NDArray[Any]) -> None:
        """Checked here, because a scorer's sums and maxima can turn NaN into a number that looks like a score."""
        if not np.isfinite(values).all():
            cause = "may be damaged"
            if self.dtype == torch.float16:
                cause = "overflowed float16; set precision: float32 or bfloat16"
            raise ModelError(f"{self.name} gave numbers that are not finite, so they were not saved: the model {cause}")

    def finite(self, states: Tensor) -> Tensor:
        """The same check for states that stay on the device. The host must wait for it."""
        self.require_finite(fetch(states.detach().sum(dtype=torch.float32)))
        return states

    @cached_property
    def limit(self) -> int:
        """The most pieces in one input."""
        positions = getattr(self.config, "max_position_embeddings", None) or -1
        counts_from_two = any(family in self.config.model_type for family in _POSITIONS_FROM_TWO)
        reserved = 2 if counts_from_two else 0
        return positions - reserved if positions > 0 else 10**6

    def encode(self, texts: Sequence[Text]) -> list[Pieces]:
        """The model's whole input for each sentence, with its context and special tokens."""
        joined = []
        for text in texts:
            spaces = (False, bool(text.left), *text.spaces[1:], bool(text.right))
            with_context = Text((text.left, *text.words, text.right), spaces, ())
            joined.append(with_context if text.left or text.right else text)
        framed = []
        for text, whole, pieces in zip(texts, joined, self.aligner.align(joined), strict=True):
            if whole is text:
                framed.append(self.frame((), pieces))
            else:
                cut = pieces.spans[0][1]
                spans = tuple((start - cut, stop - cut) for start, stop in pieces.spans[1:-1])
                framed.append(self.frame(pieces.ids[:cut], Pieces(pieces.ids[cut:], spans)))
        return framed

    def pieces(self, text: Text) -> Pieces:
        """For a user's scorer: the model's input as `ids`, and the places of token i in it as `positions(i)`."""
        return self.encode([text])[0]

    @cached_property
    def _attending(self) -> Any:
        """The fast kinds of attention do not give their weights."""
        return self._load(attn_implementation="eager").eval().requires_grad_(False).to(self.device)

    def attentions(self, text: Text) -> NDArray[np.float32]:
        """For a user's scorer: [layer, head, i, j], what a piece of token i pays on average to all those of token j."""
        pieces = self.pieces(text)
        with torch.inference_mode():
            ids = self.tensor([pieces.ids])
            output = self._attending.base_model(input_ids=ids, output_attentions=True)
        maps = output.get("attentions") or output.get("encoder_attentions")
        if not maps or any(getattr(weights, "ndim", 0) != 4 for weights in maps):
            raise WrongKindError(f"{self.name} (a {self.config.model_type} model) does not give its attention")
        sums = membership([pieces])[0].astype(np.float32)
        means = sums / sums.sum(1, keepdims=True).clip(min=1)
        by_token: NDArray[np.float32] = means @ torch.cat(maps).cpu().numpy() @ sums.T
        return by_token

    def frame(self, left: Ids, pieces: Pieces) -> Pieces:
        """Put the left context and the special tokens around a sentence and its right context."""
        tokenizer = self.aligner.tokenizer
        first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
        separates_sentences = self.config.model_type not in ("bart", "roberta", "xlm-roberta")
        separator = [last] if left and separates_sentences else []
        if self.config.model_type == "xlnet":
            return pieces.framed([*left, *separator], [last, first])
        opening = [] if first is None else [first]
        closing = [] if last is None else [last]
        return pieces.framed([*opening, *left, *separator], closing)

    def check(self, text: Text, origin: str) -> int:
        """Refuse a sentence that is too long for the model, and count the words that it cannot read."""
        (pieces,) = self.encode([text])
        if len(pieces.ids) > self.limit:
            size = f"the sentence makes {len(pieces.ids)} pieces and {self.name} takes {self.limit}"
            raise TooLongError(origin, size, "split it, or ")
        self.require_embeddings(pieces.ids)
        return self.aligner.unreadable(pieces)

    def tensor(self, values: Any) -> Tensor:
        return send(torch.as_tensor(values, dtype=torch.long), self.device)

    def padded(self, sequences: Sequence[Ids]) -> tuple[Tensor, Tensor]:
        """Ids padded on the right, and their attention mask."""
        rows, pad = as_rows(sequences), self.aligner.tokenizer.pad_token_id or 0
        if (width := rows.shape[1]) > self.limit:
            raise InputError(
                f"with a substitute in it, a sentence makes {width} pieces; {self.name} takes {self.limit}"
            )
        return self.tensor(np.where(rows == PAD, pad, rows)), self.tensor(rows != PAD)

    def in_batches(self, total: int, size: Callable[[int], int], run: Callable[[int, int], T]) -> Iterator[T]:
        """Call `run(start, start + size(start))` until `total` is covered, halving the budget if memory runs out."""
        start = 0
        while start < total:
            stop = min(start + max(size(start), 1), total)
            try:
                result = run(start, stop)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if stop - start == 1 or not self.take_less_memory():
                    raise self.does_not_fit() from None
                continue
            yield result
            start = stop

    def by_length(self, inputs: Sequence[Ids], run: Callable[[list[int]], T]) -> Iterator[T]:
        """Call `run` with the numbers of some inputs of about one length, the longest first, until all have run."""
        order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))

        def size(start: int) -> int:
            width = len(inputs[order[start]])
            batch = order[start : start + self.batch_tokens // width]
            if self.device.type != "cpu":
                return len(batch)
            # On the CPU padding costs as much as text, so a batch ends where the inputs get much shorter.
            return sum(len(inputs[index]) >= 0.85 * width for index in batch)

        return self.in_batches(len(order), size, lambda start, stop: run(order[start:stop]))

    def read_padded(
        self, inputs: Sequence[Ids], reads: Sequence[Sequence[int]], run: Callable[[list[int]], Tensor]
    ) -> Tensor:
        """The states at `reads[k]` of each input k, in that order. `run` gives [batch, length, width] for some k."""

        def gather(batch: list[int]) -> tuple[list[int], Tensor]:
            rows = self.tensor([row for row, index in enumerate(batch) for _ in reads[index]])
            places = self.tensor([at for index in batch for at in reads[index]])
            return batch, run(batch)[rows, places].float()

        batches, states = zip(*self.by_length(inputs, gather), strict=True)
        of_each_state = [index for batch in batches for index in batch for _ in reads[index]]
        owners = torch.tensor(of_each_state, dtype=torch.long)
        return torch.cat(states)[self.tensor(owners.argsort(stable=True))]
