"""A shard that is killed, or runs out of disk, or runs twice at once."""

import json
import multiprocessing
import os
import random
import resource
import signal
import sys
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from deltaparse.methods.base import Scores
from deltaparse.studies import plan_studies
from deltaparse.study.formats import read_scores
from deltaparse.study.plan.settings import Settings
from deltaparse.study.runs.journal import Journal
from deltaparse.study.runs.rebuilding import replay
from helpers import PLUGINS, conllu, make, record, tiny_values

SHARD = "shards/long/mine/seed0-1of1"
SENTENCES, BATCH = 240, 4


def status_of(process):
    process.join()
    return process.exitcode


class Shard:
    """Sentences of 55 words, four to a batch."""

    def __init__(self, model, folder):
        folder.mkdir()
        (path := folder / "long.conllu").write_text(conllu(*(f"w{n}/X/0" + " a/X/1" * 54 for n in range(SENTENCES))))
        self.root, self.log = folder / "results", folder / "scored"
        self.messages = folder / "messages"
        self.values = tiny_values(
            model, datasets={"long": {"source": str(path)}}, scorers={"mine": {"method": f"{PLUGINS}:noisy"}}
        )
        make(self.values, self.root, "sentences/long.conllu")
        wildcards = SimpleNamespace(dataset="long", scorer="mine", seed=0, shard=1, shards=1)
        settings = Settings(plan_studies(self.values).inventory).scoring(wildcards)
        files = {"inputs": {"sentences": {"path": "sentences/long.conllu"}}, "outputs": [f"{SHARD}.parquet"]}
        self.job = json.dumps({"step": "score", "script": "score.py", "name": SHARD, "settings": settings, **files})
        self.log.touch()

    def work(self, pause, room):
        os.environ.update(SCORED=str(self.log), PAUSE=str(pause))
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        sys.stderr = self.messages.open("w")
        replay(json.loads(self.job), self.root)

    def start(self, pause=0.0, room=None):
        """The job runs in a fork, which saves its imports. With `room`, no file may grow beyond that many bytes."""
        process = multiprocessing.get_context("fork").Process(target=self.work, args=(pause, room))
        process.start()
        return process

    def finish(self):
        assert status_of(self.start()) == 0
        return (self.root / f"{SHARD}.parquet").read_bytes()

    def started(self):
        return [line.split()[0] for line in self.log.read_text().splitlines()]


@pytest.fixture
def shard(model, tmp_path):
    return Shard(model, tmp_path / "interrupted")


@pytest.fixture(scope="module")
def expected(model, tmp_path_factory):
    return Shard(model, tmp_path_factory.mktemp("shard") / "undisturbed").finish()


@pytest.mark.slow
def test_twenty_kills_lose_at_most_a_batch_each(shard, expected):
    rng = random.Random(0)
    for _ in range(20):
        earlier = shard.started()
        process, goal = shard.start(pause=0.01), len(earlier) + rng.randint(1, 9)
        while len(shard.started()) < goal and process.is_alive():
            time.sleep(0.002)
        time.sleep(rng.random() * 0.012)
        os.kill(process.pid, rng.choice([signal.SIGKILL, signal.SIGTERM]))
        assert status_of(process) < 0
        assert len(set(shard.started()[len(earlier) :]) & set(earlier)) <= BATCH
    assert shard.finish() == expected
    assert SENTENCES < len(shard.started()) <= SENTENCES + 20 * BATCH
    assert len(record(shard.root, SHARD)["facts"]["runs"]) > 5


@pytest.mark.slow
def test_a_full_disk_tears_a_record_which_is_dropped(shard, expected):
    assert status_of(shard.start(room=200_000)) == 1
    message = shard.messages.read_text()
    assert "File too large" in message and "Traceback" not in message
    (journal,) = shard.root.glob("cache/*/*.journal")
    assert not journal.read_bytes().endswith(b"\n")
    assert shard.finish() == expected
    assert list(Counter(shard.started()).values()).count(2) == BATCH


@pytest.mark.slow
def test_two_jobs_on_one_shard_cannot_corrupt_it(shard, expected):
    processes = [shard.start(pause=0.005) for _ in range(2)]
    assert list(map(status_of, processes)) == [0, 0]
    assert (shard.root / f"{SHARD}.parquet").read_bytes() == expected


@pytest.mark.slow
def test_progress_under_other_settings_is_not_reused(shard):
    shard.finish()
    for options, scored in (({}, 0), ({"pause": 0.0}, SENTENCES)):
        shard.values["scorers"]["mine"]["options"] = options
        (shard.root / f"{SHARD}.parquet").unlink()
        make(shard.values, shard.root, f"{SHARD}.parquet")
        assert record(shard.root, SHARD)["facts"]["scored_now"] == scored


@pytest.mark.slow
def test_a_saved_overflow_is_scored_again(model, finished, tmp_path):
    scores = "scores/demo/forward-cmi/seed0.parquet"
    rows, identity = read_scores(finished / scores)
    first = next(iter(rows))
    journal = Journal(tmp_path / "cache", identity)
    journal.start({})
    journal.save(rows | {first: Scores({"score": rows[first].matrices["score"] * np.nan})}, seconds=0)
    make(tiny_values(model), tmp_path, scores)
    assert record(tmp_path, "shards/demo/forward-cmi/seed0-1of1")["facts"]["scored_now"] == 1
    mended = read_scores(tmp_path / scores)[0][first].matrices["score"]
    assert mended == pytest.approx(rows[first].matrices["score"], abs=1e-4, nan_ok=True)
