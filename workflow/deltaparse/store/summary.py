"""An audit on one screen: the verdict, then the data, models, settings, code and commands behind a result."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from deltaparse.store.audit import Audit
from deltaparse.store.precision import computing_runs, of_runs
from deltaparse.store.provenance import Record

WIDTH = 118
# The most lines under each heading, so that the whole has at most 40.
_ROOM = {"failed": 6, "data": 9, "models": 5, "settings": 9, "code": 3, "absent": 3, "commands": 4}


def _jobs(chain: Audit, *steps: str) -> list[Record]:
    return [job for job in chain.jobs.values() if job["step"] in steps]


def _data(chain: Audit) -> Iterator[str]:
    for job in _jobs(chain, "select"):
        name, count, settings = job["name"].split("/")[1], job["facts"]["sentences"], job["settings"]
        limit = f" of up to {settings['max_words']} words" * bool(settings.get("max_words"))
        line = f"{name}: {'a seeded sample of ' * bool(settings.get('subsample'))}{count} sentences{limit}"
        whole = [each["facts"]["sentences"] for each in _jobs(chain, "gather") if _scores_all_of(chain, each, name)]
        if whole and max(whole) < count:
            line += f"; {max(whole)} were scored, since a repeated sentence is scored once"
        yield line
    for job in _jobs(chain, "fetch"):
        settings, checksum = job["settings"], next(iter(job["outputs"].values()))
        origin = [settings.get("treebank"), settings.get("tag"), settings.get("licence")]
        yield f"{', '.join(filter(None, [PurePosixPath(job['name']).name, *origin]))}, SHA-256 {checksum[:12]}"


def _scores_all_of(chain: Audit, gathered: Record, dataset: str) -> bool:
    """Rather than a scorer's own subsample of it."""
    prefix = gathered["name"].replace("scores/", "shards/", 1)
    shards = (job for job in _jobs(chain, "score") if job["name"].startswith(f"{prefix}-"))
    return prefix.split("/")[1] == dataset and not any(job["settings"]["scorer"].get("subsample") for job in shards)


def _plain(values: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items() if not isinstance(value, dict | None))


def _settings(chain: Audit) -> Iterator[str]:
    for job in _jobs(chain, "score"):
        settings = job["settings"]
        precision = " and ".join(of_runs(job["facts"], settings["precision"]))
        yield f"{job['name'].split('/')[2]}: {_plain(settings['scorer'])}, seed {settings['seed']}, {precision}"
    variants = (name for job in _jobs(chain, "decode") for name in job["settings"]["variants"])
    if names := sorted(set(variants)):
        yield f"decoded under: {', '.join(names)}"


def _code(chain: Audit) -> Iterator[str]:
    runs = [run for job in chain.jobs.values() for run in (job["environment"], *computing_runs(job["facts"]))]
    codes = [run["code"] for run in runs]
    commits = dict.fromkeys(
        f"{(code['commit'] or code['digest'])[:7]}{'+changes' * bool(code['dirty'])}" for code in codes
    )
    yield f"deltaparse {', '.join(dict.fromkeys(code['version'] for code in codes))}, at {', '.join(commits)}"
    yield f"ran on {'; '.join(sorted({run['device'] for run in runs}))}"


def _absent(chain: Audit) -> Iterator[str]:
    absent = Counter(path.partition("/")[0] for path, state in chain.files.items() if state == "absent")
    if absent:
        yield f"{absent.total()} files, in {', '.join(absent)}. Their hashes are checked between the records."
        yield "An archive leaves out treebank text, which is not ours to pass on, and whatever is quick to make again."


def _commands(chain: Audit) -> Iterator[str]:
    if (chain.root / "treebanks").is_dir():
        yield f"make it again:  snakemake {chain.command_path(chain.target)} --force, with the run's --configfile"
    else:
        yield f"make it again:  deltaparse rebuild {chain.command_path('')} results/rebuilt"
    yield f"every hash:     deltaparse audit --full {chain.command_path(chain.target)}"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    wrapped = [
        part
        for line in dict.fromkeys(lines)
        for part in textwrap.wrap(
            line, WIDTH - 10, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
        )
    ]
    if len(wrapped) > (room := _ROOM[heading]):
        wrapped[room - 1 :] = [f"and {len(wrapped) - room + 1} more lines; see --full"]
    return [f"{'' if number else heading:<10}{line}" for number, line in enumerate(wrapped)]


def summarise(chain: Audit) -> str:
    sections = {
        "failed": (f"{path}: {problem}" for path, problem in chain.advice().items()),
        "data": _data(chain),
        "models": (
            f"{job['facts']['name']}, revision {job['facts']['revision'][:12]}" for job in _jobs(chain, "model")
        ),
        "settings": _settings(chain),
        "code": _code(chain) if chain.jobs else (),
        "absent": _absent(chain),
        "commands": _commands(chain),
    }
    return "\n".join(
        [chain.verdict, *(line for heading, lines in sections.items() for line in _section(heading, lines))]
    )
