import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from deltaparse.study.runs import slurm
from deltaparse.study.runs.provenance import records
from deltaparse.study.runs.slurm import SteadyQuery
from helpers import BIN, PLUGINS, REPOSITORY, make, project, record, run, tiny_values
from tiny import DEMO, TRAIN

SCRIPT = REPOSITORY / "tests/slurm/with-cluster.sh"


def test_a_machine_with_its_own_slurm_is_left_alone(tmp_path):
    (tmp_path / "slurm.conf").write_text("theirs")
    done = run(SCRIPT, "touch", tmp_path / "ran", check=False, env={"SLURM_SYSTEM_FOLDER": str(tmp_path)})
    assert done.returncode == 1 and "of its own" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


class Cluster:
    """Answers the plugin's own query, and the second one that asks each controller."""

    def __init__(self, monkeypatch, *jobs, clusters=()):
        self.time, self.logger, self.answers = 0, Mock(), {}
        monkeypatch.setattr(slurm.time, "monotonic", lambda: self.time)
        self.steady = SteadyQuery(self.query)
        self.steady.expect("run", jobs, clusters)

    async def query(self, command, _):
        place = "elsewhere" if "--clusters" in command else "first" if command == "first" else "here"
        return self.answers.get(place), 1

    def round(self, seconds_later=60, **answers):
        self.time += seconds_later
        self.answers = answers
        return asyncio.run(self.steady("first", self.logger))[0]


def test_the_plugin_is_told_of_every_job_that_will_not_finish(monkeypatch):
    cluster = Cluster(monkeypatch, "1", "2", "3")
    told = cluster.round(first={"1": "RUNNING", "2": "PREEMPTED", "3": "CANCELLED by 0"})
    assert told == {"1": "RUNNING", "2": "CANCELLED", "3": "CANCELLED"}


def test_no_job_is_given_up_while_slurm_is_down_or_leaves_it_out_for_a_while(monkeypatch):
    cluster, running = Cluster(monkeypatch, "1"), {"1": "RUNNING"}
    assert [cluster.round() for _ in range(5)] == [{}] * 5
    cluster.logger.warning.assert_called_once()
    for _ in range(3):
        assert [cluster.round(first={}, here={}) for _ in range(2)] == [{}] * 2
        assert cluster.round(first={}, here=running) == running
    assert [cluster.round(1, first={}, here={}) for _ in range(9)] == [{}] * 9


def test_a_job_is_found_on_another_cluster_and_where_there_is_no_accounting(monkeypatch):
    cluster = Cluster(monkeypatch, "1", "2", clusters=["other"])
    told = cluster.round(first=None, here={"1": "RUNNING"}, elsewhere={"2": "COMPLETED"})
    assert told == {"1": "RUNNING", "2": "COMPLETED"}


def test_a_job_that_is_forgotten_before_it_is_ever_listed_is_judged_by_its_record(monkeypatch, tmp_path):
    cluster = Cluster(monkeypatch, "finished", "earlier", "lost")
    for name, age in {"finished": -5, "earlier": 5, "lost": None}.items():
        cluster.steady.jobs[name] = slurm.Submitted(tmp_path / name)
        if age:
            (tmp_path / name).touch()
            os.utime(tmp_path / name, (time.time() - age,) * 2)
    *waiting, last = (cluster.round(first={}, here={}) for _ in range(3))
    assert waiting == [{}, {}] and last == {"finished": "COMPLETED", "earlier": "CANCELLED", "lost": "CANCELLED"}


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


@contextmanager
def controller_down():
    run("scontrol", "shutdown", "slurmctld")
    wait_for(lambda: run("pgrep", "--runstates", "DRS", "-x", "slurmctld", check=False).returncode)
    try:
        yield
    finally:
        subprocess.run(["slurmctld"], check=True)


@pytest.mark.slurm
def test_a_shard_survives_cancelling_preemption_an_empty_answer_and_a_controller_that_is_down(model, tmp_path):
    # Sentences of 20 words come three to a batch.
    slow = {"method": f"{PLUGINS}:noisy", "uses": ["proposal"], "shards": 1}
    long = tmp_path / "long.conllu"
    rows = "".join(f"{n}\ta\t_\tNOUN\t_\t_\t1\tdep\t_\t_\n" for n in range(2, 21))
    long.write_text("".join(f"1\tw{n}\t_\tVERB\t_\t_\t0\troot\t_\t_\n{rows}\n" for n in range(30)))
    datasets = {"demo": {"source": str(long), "max_words": None}}
    values = tiny_values(
        model,
        require_gpu=True,
        device="cpu",  # The cluster's GPUs are fake.
        shards=2,
        scorers={"slow": slow},
        datasets=datasets,
    )
    values["systems"] = {
        name: system | ({} if name == "forward-cmi" else {"tables": []}) for name, system in values["systems"].items()
    }
    folder, scored = project(tmp_path / "project", values), tmp_path / "scored"
    scored.touch()

    # While this file has lines, squeue answers with no job at all. Each answer takes one of its lines.
    silences, squeue = tmp_path / "silences", tmp_path / "bin/squeue"
    squeue.parent.mkdir()
    silent = f'[ -s "{silences}" ] && sed -i 1d "{silences}" && exit 0'
    squeue.write_text(f'#!/bin/sh\n{silent}\nexec {shutil.which("squeue")} "$@"\n')
    squeue.chmod(0o755)
    environment = os.environ | {"SCORED": str(scored), "PAUSE": "0.4", "PATH": f"{squeue.parent}:{os.environ['PATH']}"}
    command = [BIN / "snakemake", "table2", "--profile", "slurm", "--slurm-init-seconds-before-status-checks", "1"]
    with (log := tmp_path / "snakemake.log").open("w") as stream:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=stream, stderr=stream)

    def job_at(count, other_than=None):
        """The job that is scoring once this many sentences have been begun."""

        def latest():
            assert process.poll() is None, log.read_text()
            jobs = [line.split()[1] for line in scored.read_text().splitlines()]
            return len(jobs) >= count and jobs[-1] != other_than and jobs[-1]

        return wait_for(latest)

    try:
        first_job = job_at(7)
        # The job is listed, and then left out of both queries of a round. It is held, so that it cannot end meanwhile.
        run("scontrol", "suspend", first_job)
        silences.write_text("first\nsecond\n")
        wait_for(lambda: not silences.read_text())
        run("scontrol", "resume", first_job)
        job_at(9)
        assert len(re.findall(r"has been submitted with SLURM jobid \d+ .*slow", log.read_text())) == 1
        run("scancel", first_job)
        preempted = job_at(14, other_than=first_job)
        run("sbatch", "--partition", "urgent", "--exclusive", "--mem", "100", "--output", os.devnull, "--wrap", "true")
        wait_for(lambda: "JobState=PREEMPTED" in run("scontrol", "show", "job", preempted).stdout)
        job_at(21, other_than=preempted)
        with controller_down():
            wait_for(lambda: "SLURM does not answer" in log.read_text())
            # The plugin would have given up after five.
            assert all(run("squeue", check=False).returncode for _ in range(6))
        assert process.wait(timeout=400) == 0, log.read_text()
    finally:
        process.send_signal(signal.SIGINT)

    root, calls = folder / "results", [line.split() for line in scored.read_text().splitlines()]
    runs = record(root, "shards/demo/slow/seed0-1of1")["facts"]["runs"]
    assert [run["slurm_job"] for run in runs[:2]] == [first_job, preempted] and len(runs) == 3
    assert 30 <= len(calls) <= 36 and {gpu for *_, gpu in calls} <= {"0", "1"}
    limits = []
    for job in (
        first_job,
        runs[1]["slurm_job"],
        record(root, "shards/demo/forward-cmi/seed0-2of2")["environment"]["slurm_job"],
    ):
        shown = run("scontrol", "show", "job", job).stdout
        assert re.search(r"TresPerJob=gres[:/]gpu:1", shown), shown
        limits.append(re.search(r"TimeLimit=(\S+)", shown)[1])
    assert limits[1] > limits[0]
    assert record(root, "tables/table2")["environment"]["slurm_job"] is None
    local = make(values, tmp_path / "local", "table2")
    assert (root / "tables/table2.tsv").read_text() == (local / "tables/table2.tsv").read_text()


@pytest.mark.slurm
def test_the_pilot_runs_every_rule_under_the_profiles_commented_site_settings(model, tmp_path):
    """Tiny models and the demo's sentences stand in for what the pilot downloads."""
    run("deltaparse", "init", folder := tmp_path / "project")
    local = {"ud": None, "release": None}
    sources = {"source": local | {"path": str(DEMO)}, "train": local | {"path": str(TRAIN)}}
    few = sources | {"subsample": 4, "max_words": 4}
    datasets = {"ewt-dev-10": few, "ewt-dev": sources, "pud": None, "example": {"train": sources["train"]}}
    stand_ins = {"device": "cpu", "models": tiny_values(model)["models"], "datasets": datasets}
    heads = {"layers": [1, 2], "training": {"texts": [{"source": str(TRAIN)}]}}
    stand_ins["scorers"] = {"one-pass": heads, "random-encoder": heads, "student": {"training": heads["training"]}}
    (folder / "tiny.json").write_text(json.dumps(stand_ins))
    profile = folder / "profiles/slurm/config.yaml"
    start, site = profile.read_text().split("# set-resources:")
    profile.write_text(f"{start}set-resources:" + re.sub(r"(?m)^# ", "", site))

    options = ["--profile", "slurm", "--slurm-init-seconds-before-status-checks", "1"]
    options += ["--configfile", "config/pilot.yaml", "tiny.json"]
    done = run("snakemake", "all", "cpmi", "languages", *options, cwd=folder)
    rules = set(run("snakemake", "--list-rules", cwd=folder).stdout.split("\n"))
    ran = set(re.findall(r"rule ([\w-]+):", done.stderr))
    on_request = {"default", "cpmi-languages", "decode_one", "decode_one_control", "ladder", "keep_trees", "profile"}
    on_request.add("small_treebanks")
    assert {rule.split()[0] for rule in rules if rule} - ran == on_request
    costs = run("deltaparse", "cost", "table2", "--configfile", "tiny.json", cwd=folder).stdout
    assert re.search(r"ewt-dev-10 delta-energy .* measured", costs), costs
    jobs = [each["environment"]["slurm_job"] for each in records(folder / "results/pilot", "shards/ewt-dev")]
    shown = [run("scontrol", "show", "job", job).stdout for job in jobs]
    on_gpus = [each for each in shown if "Partition=gpu" in each]
    assert 0 < len(on_gpus) < len(shown)
    assert all(re.search(r"TresPerNode=gres[:/]gpu:1", each) and "TresPerJob" not in each for each in on_gpus)
