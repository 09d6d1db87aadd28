"""A shard that is killed, or runs out of disk, or runs twice at once."""

import os
import random
import resource
import signal
import subprocess
import time
from collections import Counter

import pytest

from deltaparse.config.workflow import validate
from deltaparse.pipeline.rules import Rules
from helpers import BIN, PLUGINS, conllu, make, record, tiny_values

SHARD = "shards/long/mine/seed0-1of1"
SENTENCES, BATCH = 240, 4


class Shard:
    """Sentences of 55 words, four to a batch."""

    def __init__(self, model, folder):
        folder.mkdir()
        (path := folder / "long.conllu").write_text(conllu(*(f"w{n}/X/0" + " a/X/1" * 54 for n in range(SENTENCES))))
        self.root, self.log = folder / "results", folder / "scored"
        self.values = tiny_values(
            model, datasets={"long": {"source": str(path)}}, scorers={"mine": {"method": f"{PLUGINS}:noisy"}}
        )
        make(self.values, self.root, "sentences/long.conllu")
        (folder / "job.json").write_text(Rules(validate(self.values)).plan.jobs[SHARD].to_json())
        self.log.touch()

    def start(self, pause=0.0, **options):
        environment = os.environ | {"SCORED": str(self.log), "PAUSE": str(pause)}
        with (self.root.parent / "job.json").open() as job:
            command = [BIN / "deltaparse", "job", self.root / f"provenance/{SHARD}.json"]
            return subprocess.Popen(command, stdin=job, stderr=subprocess.PIPE, text=True, env=environment, **options)

    def finish(self):
        assert (process := self.start()).communicate() and process.returncode == 0
        return (self.root / f"{SHARD}.parquet").read_bytes()

    def started(self):
        return [line.split()[0] for line in self.log.read_text().splitlines()]


@pytest.fixture
def shard(model, tmp_path):
    return Shard(model, tmp_path / "interrupted")


@pytest.fixture
def expected(model, tmp_path):
    return Shard(model, tmp_path / "undisturbed").finish()


def test_twenty_kills_lose_at_most_a_batch_each(shard, expected):
    rng = random.Random(0)
    for _ in range(20):
        earlier = shard.started()
        process, goal = shard.start(pause=0.01), len(earlier) + rng.randint(1, 9)
        while len(shard.started()) < goal and process.poll() is None:
            time.sleep(0.002)
        time.sleep(rng.random() * 0.012)
        process.send_signal(rng.choice([signal.SIGKILL, signal.SIGTERM]))
        process.communicate()
        assert process.returncode < 0
        assert len(set(shard.started()[len(earlier) :]) & set(earlier)) <= BATCH
    assert shard.finish() == expected
    assert SENTENCES < len(shard.started()) <= SENTENCES + 20 * BATCH
    assert len(record(shard.root, SHARD)["facts"]["runs"]) > 5


def test_a_full_disk_tears_a_record_which_is_dropped(shard, expected):
    process = shard.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    message = process.communicate()[1]
    assert (process.returncode, "Traceback" in message, "File too large" in message) == (1, False, True)
    (journal,) = shard.root.glob("cache/*/*.journal")
    assert not journal.read_bytes().endswith(b"\n")
    assert shard.finish() == expected
    assert list(Counter(shard.started()).values()).count(2) == BATCH


def test_two_jobs_on_one_shard_cannot_corrupt_it(shard, expected):
    processes = [shard.start(pause=0.005) for _ in range(2)]
    assert [process.communicate() and process.returncode for process in processes] == [0, 0]
    assert (shard.root / f"{SHARD}.parquet").read_bytes() == expected


def test_progress_under_other_settings_is_not_reused(shard):
    shard.finish()
    for options, scored in (({}, 0), ({"pause": 0.0}, SENTENCES)):
        shard.values["scorers"]["mine"]["options"] = options
        make(shard.values, shard.root, f"{SHARD}.parquet")
        assert record(shard.root, SHARD)["facts"]["scored_now"] == scored
