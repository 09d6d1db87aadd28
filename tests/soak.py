"""Random faults against the real workflow, on tiny models: `make soak`, or `python tests/soak.py FAULTS SEED`.

A round applies some faults, then runs the workflow with one more, and then follows whatever repair the messages name.
It passes if a run at last exits with 0 and the tables equal a clean run's, and no saved batch was scored again.
"""

import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import sys
import tempfile
import time
import zlib
from collections import Counter
from contextlib import suppress
from functools import reduce
from pathlib import Path

import psutil

import tiny
from deltaparse.config.merging import merge
from helpers import make, snakemake, start_snakemake, tiny_values, warm_server

TABLES = [f"tables/table4.{ending}" for ending in ("tsv", "md", "tex")]
# An edit to each kind of setting, by its place in config and its two values. None leaves the key out.
SETTINGS = {
    "scorer": (("scorers", "forward-cmi", "candidates"), 3, 4),
    "constraints": (("constraints", "mine", "leaves"), None, ["DET", "ADP"]),
    "system": (("systems", "forward-cmi", "distance"), None, -0.5),
    "dataset": (("datasets", "demo", "min_words"), None, 6),
    "seed": (("seeds",), None, [1]),
    "name": (("report", "names", "forward-cmi"), None, "Mine"),
}
DAMAGE = ("truncate", "flip", "delete")
MISHAPS = ("lost .snakemake", "--touch", "copied results")
BETWEEN = (*DAMAGE, "older treebank", "older model", "shards", *MISHAPS, *(f"edit {name}" for name in SETTINGS))
DURING = ("kill a job", "kill Snakemake", "full disk", "two runs", "plain run", "plain run")
FAULTS_A_ROUND, MOST_REPAIRS = 6, 12


class Soak:
    def __init__(self, folder, seed):
        self.folder, self.root, self.rng = folder, folder / "results", random.Random(seed)
        self.state = {"treebank": 0, "model": 0, "shards": 1, **dict.fromkeys(SETTINGS, 0)}
        self.faults, self.repairs, self.clean, self.history = Counter(), 0, {}, []
        for number in (0, 1):
            tiny.build("gpt2", folder / f"model{number}", seed=number)
            blocks = tiny.DEMO.read_text().split("\n\n")[6 * number : 6 * number + 16]
            (folder / f"treebank{number}").write_text("\n\n".join(blocks) + "\n\n")
        self.swap("treebank", 0)
        self.swap("model", 0)

    def swap(self, name, number):
        """As `cp -p` would, from a file that is years old."""
        self.state[name] = number
        source, destination = self.folder / f"{name}{number}", self.folder / name
        if source.is_dir():
            shutil.copytree(source, destination, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, destination)
        for path in (destination, *destination.glob("*")):
            os.utime(path, (1e9, 1e9))

    @property
    def values(self):
        values = tiny_values(
            lambda _: self.folder / "model",
            datasets={"demo": {"source": str(self.folder / "treebank")}},
            constraints={"mine": {}},
            systems={"forward-cmi": {"constraints": "mine"}},
            report={"grid": []},
            shards=self.state["shards"],
            only={"datasets": ["demo"], "systems": ["forward-cmi"]},
        )
        for name, (keys, *choices) in SETTINGS.items():
            if (value := choices[self.state[name]]) is not None:
                values = merge(values, reduce(lambda inner, key: {key: inner}, reversed(keys), value))
        return values

    def expected(self):
        key = "".join(str(value) for name, value in self.state.items() if name != "shards")
        if key not in self.clean:
            root = make(self.values, self.folder / f"clean-{key}", "table4")
            self.clean[key] = [(root / name).read_bytes() for name in TABLES]
        return self.clean[key]

    def between_runs(self, kind):
        if kind in ("older treebank", "older model"):
            self.swap(name := kind.split()[1], 1 - self.state[name])
        elif kind.startswith("edit"):
            self.state[kind.split()[1]] ^= 1
        elif kind == "lost .snakemake":
            shutil.rmtree(self.root / "work/.snakemake", ignore_errors=True)
        elif kind == "--touch":
            snakemake(self.values, self.root, "table4", "--touch", check=False)
        elif kind == "copied results":
            # As from a cluster: without Snakemake's folder, and with new times in any order.
            original = self.root.rename(self.folder / "original")
            shutil.copytree(original, self.root, copy_function=shutil.copy, ignore=shutil.ignore_patterns(".snakemake"))
            shutil.rmtree(original)
        elif kind == "shards":
            self.state["shards"] = self.state["shards"] % 3 + 1
        else:
            stored = [path for path in sorted(self.root.rglob("*.*")) if path.is_file() and path.stat().st_size]
            path = self.rng.choice(
                [path for path in stored if not {"logs", "work"} & set(path.relative_to(self.root).parts)]
            )
            self.history.append(str(path.relative_to(self.root)))
            self.damage(kind, path)

    def damage(self, kind, path):
        """Half of the time the file keeps its modification time, as when a disk fails."""
        status, data = path.stat(), bytearray(path.read_bytes())
        if kind == "delete":
            return path.unlink()
        place = self.rng.randrange(len(data))
        data[place] ^= 1 << self.rng.randrange(8)
        path.write_bytes(data if kind == "flip" else data[:place])
        if self.rng.random() < 0.5:
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def run_with(self, kind, server):
        """Returns what the run printed. A run that is disturbed redoes the scoring, so that there is always a job."""
        arguments = self.values, self.root, "table4"
        if kind != "plain run":
            arguments += "--forcerun", "score", "decode"
        limit, options = (self.rng.choice([300, 2000, 6000, 20_000]), resource.RLIM_INFINITY), {}
        if kind == "full disk":
            server.rlimit(resource.RLIMIT_FSIZE, limit)
            options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        runs = [start_snakemake(*arguments, **options) for _ in range(1 + (kind == "two runs"))]
        if kind.startswith("kill"):
            seen, wanted = set(), self.rng.randint(1, 3)
            while len(seen) < wanted and runs[0].poll() is None:
                seen |= set(server.children())
                time.sleep(0.005)
            time.sleep(self.rng.random() * 0.3)
            for victim in server.children() if kind == "kill a job" else runs:
                with suppress(psutil.NoSuchProcess):
                    victim.send_signal(signal.SIGKILL)
        outcomes = [(run.communicate()[0], run.returncode) for run in runs]
        psutil.wait_procs(server.children())
        server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        return outcomes

    def finish(self):
        """Run, and do as the messages say, until a plain run succeeds."""
        arguments, options = ["table4"], []
        for _ in range(MOST_REPAIRS * 2):
            done = snakemake(self.values, self.root, *arguments, *options, check=False)
            said = done.stdout + done.stderr
            self.history.append(f"{arguments}: {done.returncode}")
            if not done.returncode and arguments == ["table4"]:
                return
            if not done.returncode:
                arguments = ["table4"]
                continue
            self.repairs += 1
            if "with the --unlock argument" in said:
                arguments = ["table4", "--unlock"]
            elif "with the --rerun-incomplete flag" in said:
                options = ["--rerun-incomplete"]
            elif repairs := re.findall(r"To repair it: snakemake (.+?) --force", said):
                files = dict.fromkeys(file.removeprefix("../") for repair in repairs for file in shlex.split(repair))
                arguments = [*files, "--force"]
            else:
                raise AssertionError(f"the run stopped and named no repair:\n{said[-6000:]}")
        raise AssertionError(f"the repairs did not end:\n{said[-6000:]}")

    def check_tables(self):
        assert [(self.root / name).read_bytes() for name in TABLES] == self.expected(), "a wrong result, with exit 0"

    def check_journals(self):
        """A batch is finished once its whole line is in a journal whose first line is whole too."""
        saved = Counter()
        for path in self.root.glob("cache/*/*.journal"):
            lines = (line.partition(b" ") for line in path.read_bytes().split(b"\n"))
            whole = [json.loads(body) for checksum, _, body in lines if body and checksum == b"%08x" % zlib.crc32(body)]
            if whole and "format" in whole[0]:
                saved.update((path.parent.name, key) for batch in whole[1:] for key in batch["scores"])
        assert max(saved.values(), default=1) == 1, "a finished batch was scored twice"

    def round(self, server, kinds):
        *between, during = kinds
        self.history = [*kinds]
        self.faults.update(kinds)
        for kind in between:
            self.between_runs(kind)
        try:
            outcomes = self.run_with(during, server)
            self.history.append([status for _, status in outcomes])
            if all(status == 0 for _, status in outcomes):
                self.check_tables()
            self.finish()
            self.check_tables()
            self.check_journals()
        except AssertionError as error:
            raise AssertionError(f"{error}\nafter: {self.history}") from None

    def random_kinds(self):
        weights = [2 if kind in DAMAGE + MISHAPS else 1 for kind in BETWEEN]
        return [*self.rng.choices(BETWEEN, weights, k=FAULTS_A_ROUND - 1), self.rng.choice(DURING)]


def main(faults, seed):
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, warm_server() as server:
        soak = Soak(Path(folder), seed)
        soak.finish()
        while soak.faults.total() < faults:
            soak.round(psutil.Process(server), soak.random_kinds())
            print(f"{soak.faults.total()} faults, {soak.repairs} stops with a repair", flush=True)
    print(f"No wrong result and no batch scored twice, in {(time.monotonic() - started) / 60:.0f} minutes:")
    print(", ".join(f"{kind} {count}" for kind, count in soak.faults.most_common()))


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    main(*map(int, sys.argv[1:]))
