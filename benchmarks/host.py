"""What a GPU's host must do for `mh`, `joint` and `guided`, measured without a GPU, beside an earlier commit.

    python benchmarks/host.py TREEBANK LEXICON_TREEBANK EARLIER_COMMIT OUTPUT.tsv

Each version scores sentences of up to ten words, in the batches that it would form on a GPU, on the tests' stand-in for
a CUDA device. The models are random and narrow, and have the depth of gpt2-large and bert-large. The time inside
the device's operations is left out, and each launch is counted as 4 microseconds. These are not GPU timings.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from copy import deepcopy
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from unittest import mock

import pandas as pd
import torch
import transformers
from torch.utils._pytree import tree_leaves

import pretend_cuda
from deltaparse.methods import scoring
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.metropolis import Sampler
from deltaparse.methods.resources import Resources
from deltaparse.models.device import _reuse_freed_memory
from deltaparse.models.hub import locate
from deltaparse.models.random import word_tokenizer
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import within

REPOSITORY = Path(__file__).resolve().parents[1]
SECONDS_A_LAUNCH = 4e-6
# The first steps are not measured: they tokenise most words, which a whole chain of 1,792 steps also does only once.
FIRST_STEPS, STEPS, VOCABULARY = 15, 26, 1500
# Proposals this peaked make short chains meet about as many new sentences a step as whole chains do with real models.
SHARPNESS = 4
# Each version runs whole batches, until it has scored this many pairs.
PAIRS = {"mh": 500, "joint": 400, "guided": 200}
# The layers' arithmetic would take most of the time, and is not measured. The proposals come from a bias alone.
SKIPPED = {"gelu", "layer_norm", "tanh", "pow"}
WAITS = {"item", "is_nonzero", "_local_scalar_dense", "nonzero", "bincount", "equal"}


def narrow_models(lexicon, folder):
    counts = Counter(lexicon.words("any"))
    tokenizer = word_tokenizer([word for word, _ in counts.most_common(VOCABULARY)])
    shape = {"hidden_size": 8, "num_attention_heads": 1, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    target = transformers.GPT2Config(n_layer=36, bos_token_id=2, eos_token_id=2, **shape)
    proposal = transformers.BertConfig(num_hidden_layers=24, intermediate_size=8, **shape)
    models = {"target": transformers.GPT2LMHeadModel(target), "proposal": transformers.BertForMaskedLM(proposal)}
    models["proposal"].get_output_embeddings().bias.data = -SHARPNESS * torch.arange(1, len(tokenizer) + 1).log()
    for role, model in models.items():
        model.save_pretrained(folder / role)
        tokenizer.save_pretrained(folder / role)
    return {role: locate(str(folder / role)) for role in models}


class Meter:
    """Stands between torch and the stand-in. It counts launches and waits, and clocks what the stand-in does."""

    def __init__(self):
        self.compute, self.counts = pretend_cuda.compute, Counter()

    def __call__(self, operation, arguments, options):
        started = time.thread_time()
        if operation.overloadpacket.__name__ in SKIPPED and arguments[0].is_cuda:
            result = self.compute(torch.ops.aten.clone.default, arguments[:1], {})
        else:
            result = self.compute(operation, arguments, options)
        given, made = ([leaf for leaf in tree_leaves(part) if torch.is_tensor(leaf)] for part in (arguments, result))
        read_there, made_there = ([each.on_host for each in part if each.is_cuda] for part in (given, made))
        comes_back = bool(read_there) and bool(made) and not made_there
        if comes_back or (read_there and operation.overloadpacket.__name__ in WAITS):
            self.counts["waits"] += 1
        stores = [{each.untyped_storage().data_ptr() for each in part} for part in (read_there, made_there)]
        is_a_view = bool(made_there) and stores[1] <= stores[0] and not operation._schema.is_mutable
        if (read_there or made_there) and not is_a_view:
            self.counts["launches"] += 1
        self.counts["calls"] += 1
        self.counts["seconds inside"] += time.thread_time() - started
        return result

    def tolist(self, tensor):
        self.counts["waits"] += 1
        return tensor.on_host.tolist()

    def detour(self, model):
        """The seconds that an operation takes to reach the stand-in, beyond what torch always takes.

        The same model reads one token on the stand-in and on the CPU, in turn.
        """
        on_the_host, on_the_device, ids = model, deepcopy(model).to("cuda:0"), torch.zeros((1, 1), dtype=torch.long)
        detours = []
        for _ in range(15):
            before, started = self.counts.copy(), time.thread_time()
            with torch.inference_mode():
                on_the_device(ids.to("cuda:0"), use_cache=False)
                counts, between = self.counts - before, time.thread_time()
                with torch.utils._python_dispatch._disable_current_modes():
                    on_the_host(ids, use_cache=False)
            plain = time.thread_time() - between
            detours.append((between - started - counts["seconds inside"] - plain) / counts["calls"])
        return statistics.median(detours)


class Steps:
    """Stands for the samplers' progress bars, and adds up what the meter counts during the steps that are measured."""

    def __init__(self, read_meter):
        self.read_meter, self.last, self.total = read_meter, Counter(), Counter()

    def bar(self, label, *_, **__):
        chains, steps = int(label.split()[1]), count(1)

        def update():
            now = self.read_meter()
            if FIRST_STEPS < next(steps) < STEPS:
                self.total += now - self.last + Counter(steps=1, units=chains)
            self.last = now

        return SimpleNamespace(update=update)


def measure(name, texts, resources, meter):
    paper = DeltaEnergy(estimator=name, window=11)
    settings = paper.model_copy(update={"burn_in": STEPS - 2, "samples": 2, "thinning": 1})
    # A run loads the models and builds the word classes once.
    scoring.score(texts[:40], DeltaEnergy(candidates=2), resources)
    detour = meter.detour(resources.target._on_the_host().eval().base_model)

    def read_meter():
        tokens = resources.target.tokens_run + resources.proposal.tokens_run
        return meter.counts + Counter(seconds=time.thread_time(), tokens=tokens)

    steps, before, pairs = Steps(read_meter), read_meter(), 0
    with mock.patch(f"{Sampler.__module__}.progress", steps.bar):
        for batch in getattr(scoring, "equal_batches", scoring.batches)(texts, paper, resources):
            scoring.score(batch, settings, resources)
            pairs += sum(len(text.pairs(paper.window)) for text in batch)
            if pairs >= PAIRS[name]:
                break
    counts = steps.total if name == "mh" else read_meter() - before + Counter(units=pairs)
    seconds = counts["seconds"] - counts["seconds inside"] - counts["calls"] * detour
    counts["host_microseconds"] = 1e6 * (seconds + counts["launches"] * SECONDS_A_LAUNCH)
    row = {"scorer": name, "unit": "chain and step" if name == "mh" else "pair", "pairs": pairs}
    row |= {key: counts[key] / counts["units"] for key in ("tokens", "host_microseconds", "launches", "waits")}
    if name == "mh":
        row["chains_a_step"] = counts["units"] / counts["steps"]
        row |= {f"{key}_a_step": counts[key] / counts["steps"] for key in ("launches", "waits")}
    return row


def measure_this_version(treebank, lexicon):
    texts = [sentence.text for sentence in read(Path(treebank)) if within(sentence, 10)]
    words, meter = Lexicon.build(read(Path(lexicon)), lexicon), Meter()
    transformers.logging.disable_progress_bar()
    # Or handing the stand-in's large tensors back to the kernel would count as the host's time.
    _reuse_freed_memory()
    # An earlier version may lack an estimator.
    names = [name for name in PAIRS if name in get_args(DeltaEnergy.model_fields["estimator"].annotation)]
    with tempfile.TemporaryDirectory() as folder:
        resources = Resources(0, narrow_models(words, Path(folder)), words, {}, "half", "cuda:0")
        with (
            mock.patch("pretend_cuda.compute", meter),
            mock.patch("pretend_cuda.DeviceTensor.tolist", lambda tensor: meter.tolist(tensor)),
            # On a GPU attention is one kernel. Here it would be a dozen operations, and most of the time.
            mock.patch("torch.nn.functional.scaled_dot_product_attention", lambda query, *_, **__: query.clone()),
            pretend_cuda.pretend_cuda(free_bytes=2**29),
        ):
            print(json.dumps([measure(name, texts, resources, meter) for name in names]))


def rows_of(version, checkout, files):
    search_path = os.pathsep.join(map(str, [checkout / "workflow", REPOSITORY / "tests"]))
    environment = os.environ | {"PYTHONPATH": search_path, "OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, __file__, *files], env=environment)
    return [{"version": version} | row for row in json.loads(printed)]


def compare(treebank, lexicon, commit, output):
    with tempfile.TemporaryDirectory() as earlier:
        files = subprocess.check_output(["git", "archive", commit, "workflow"], cwd=REPOSITORY)
        subprocess.run(["tar", "--extract", "--directory", earlier], input=files, check=True)
        versions = {commit: Path(earlier), "now": REPOSITORY}
        table = pd.DataFrame(chain(*(rows_of(*version, [treebank, lexicon]) for version in versions.items())))
    table.sort_values("scorer", kind="stable").to_csv(output, sep="\t", index=False, float_format="%.4g")
    print(Path(output).read_text())


if __name__ == "__main__":
    (compare if len(sys.argv) > 3 else measure_this_version)(*sys.argv[1:])
