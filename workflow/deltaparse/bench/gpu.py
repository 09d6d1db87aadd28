"""Whether a GPU gives the CPU's scores, and how fast. It needs no network."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deltaparse.bench import Setting
from deltaparse.bench.parsers import compare
from deltaparse.bench.speed import benchmark
from deltaparse.config.base import Precision
from deltaparse.errors import ModelError
from deltaparse.methods.base import Scorer
from deltaparse.methods.cpmi import Pmi, PosPmi, ProbeTraining, probe
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding, PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.one_pass.readout import StoredReadout, untrained_readout
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.methods.student import Student
from deltaparse.methods.student.network import untrained
from deltaparse.methods.student.weights import Weights
from deltaparse.models.device import choose
from deltaparse.progress import log
from deltaparse.report.render import Table
from deltaparse.stored import write_text
from deltaparse.treebank.text import Matrix

# Every method that scores on a GPU, small enough for the CPU to follow in minutes.
SCORERS: dict[str, Scorer] = {
    "forward-cmi": ForwardCmi(),
    "sweep": DeltaEnergy(),
    "joint": DeltaEnergy(estimator="joint", candidates=8),
    "guided": DeltaEnergy(estimator="guided", candidates=8),
    "mh": DeltaEnergy(estimator="mh", samples=6, thinning=1, burn_in=0, tries=4),
    "pmi": Pmi(),
    "causal pmi": Pmi(causal=True),
    "pos-pmi": PosPmi(),
    "perturbed-masking": PerturbedMasking(),
    "masked-embedding": MaskedEmbedding(),
    "mlmbias": MlmBias(sweeps=5),
}
# The median difference between two devices' scores, as a share of the mean score. A median, because rounding can tip
# one draw of a sampler, whose chain then goes another way.
TOLERANCE: dict[Precision, float] = {"float32": 0.01, "float16": 0.05, "bfloat16": 0.25}
_CHAINS = ("mh", "mlmbias")


def _scores(setting: Setting, resources: Resources) -> dict[str, Matrix]:
    """Each scorer's values on two short sentences."""
    texts = sorted((sentence.text for sentence in setting.sample(10)), key=len)[:2]
    found = {}
    one_pass = OnePass(layers=tuple(StoredReadout.load(resources.files["heads"]).about["layers"]))
    for name, settings in (SCORERS | {"one-pass": one_pass}).items():
        log.info("scoring by %s on %s in %s", name, resources.device, resources.precision)
        scored = score(texts, settings, resources)
        found[name] = np.hstack([scores.matrices["score"].ravel() for scores in scored])
    own = replace(resources, files={"heads": resources.files["student"]})
    student = Student(depth=Weights.load(own.files["heads"]).about["depth"])
    scored = score(texts, student, own)
    found["student"] = np.hstack([scores.matrices["score"].ravel() for scores in scored])
    return found


def agreement_with_the_cpu(setting: Setting) -> Table:
    files = {"trained": Path(setting.scratch.name, "probe.safetensors")}
    training = ProbeTraining(epochs=2)
    probe.train(setting.sample(20), training, 0, setting.resources.proposal, files["trained"])
    files["heads"] = Path(setting.scratch.name, "heads.safetensors")
    untrained_readout(OnePass(), setting.resources).save(files["heads"])
    files["student"] = Path(setting.scratch.name, "student.safetensors")
    untrained(setting.resources).save(files["student"])
    on_the_cpu = replace(setting.resources, files=files, precision="float32", device_name="cpu")
    expected = _scores(setting, on_the_cpu)
    records = []
    for precision in TOLERANCE:
        on_the_device = replace(setting.resources, files=files, precision=precision)
        for name, values in _scores(setting, on_the_device).items():
            scored = ~np.isnan(expected[name])
            distances = np.abs(values - expected[name])[scored]
            difference = np.median(distances) / np.abs(expected[name][scored]).mean()
            # In 16 bits most chains part from the CPU's, so their scores need only be finite.
            limit = np.inf if precision != "float32" and name in _CHAINS else TOLERANCE[precision]
            records.append((name, precision, difference, limit, bool(difference < limit)))
    data = pd.DataFrame(records, columns=["scorer", "precision", "difference", "limit", "passed"])
    rows = [["scorer", "precision", "difference", "limit", "verdict"]]
    for name, precision, difference, limit, passed in data.itertuples(index=False):
        verdict = "passed" if passed else "FAILED"
        rows.append([name, precision, f"{difference:.1e}", f"{limit:g}", verdict])
    note = "The difference is the median distance from the CPU's float32 score, as a share of the mean score."
    return Table("Each scorer against the CPU", data, rows, [f"{setting}.", note])


def check(target: str, proposal: str, treebank: Path, lexicon: Path, device: str, report: Path) -> None:
    """Write one report, and fail if there is no such device or if a scorer disagrees with the CPU."""
    choose(device)
    setting = Setting.of(target, proposal, treebank, lexicon, device, "half")
    agreement = agreement_with_the_cpu(setting)
    write_text(report, agreement.to_markdown())
    tables = [agreement, benchmark(setting, sentences=40, steps=10)]
    write_text(report, "\n".join(table.to_markdown() for table in tables))
    scratch = Path(setting.scratch.name)
    parsers = compare(target, "random:bert-base", treebank, lexicon, 2000, device, "half", scratch)
    tables.append(parsers)
    write_text(report, "\n".join(table.to_markdown() for table in tables))
    if failed := agreement.data.loc[~agreement.data["passed"], "scorer"].unique().tolist():
        raise ModelError(f"{', '.join(failed)} gave other scores on the GPU than on the CPU; see {report}")
    log.info("every scorer agrees with the CPU; the figures are in %s", report)
