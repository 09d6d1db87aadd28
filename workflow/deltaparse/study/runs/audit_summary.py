"""An audit on one screen: the data, models, settings and code behind a file."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from deltaparse.study.runs.audit import Audit, identifier
from deltaparse.study.runs.provenance import Record, computing_runs, precisions_of_runs

WIDTH = 118
_HEADING_WIDTH = 10
# The most lines under each heading, so that the whole has at most 40.
_ROOM = {"failed": 5, "data": 9, "models": 5, "settings": 9, "code": 4, "absent": 3, "commands": 4}


def _jobs_of(chain: Audit, step: str) -> list[Record]:
    return [job for job in chain.jobs.values() if job["step"] == step]


def _scores_all_of(chain: Audit, gathered: Record, dataset: str) -> bool:
    """Whether a score file is of this whole dataset, and not of a scorer's own subsample of it."""
    if gathered["name"].split("/")[1] != dataset:
        return False
    prefix = gathered["name"].replace("scores/", "shards/", 1) + "-"
    shards = (job for job in _jobs_of(chain, "score") if job["name"].startswith(prefix))
    return not any(job["settings"]["scorer"].get("subsample") for job in shards)


def _selection(chain: Audit, job: Record) -> str:
    dataset = job["name"].split("/")[1]
    count = job["facts"]["sentences"]
    size = f"a seeded sample of {count}" if job["settings"].get("subsample") else str(count)
    line = f"{dataset}: {size} sentences"
    if limit := job["settings"].get("max_words"):
        line += f" of up to {limit} words"
    whole = [gathered for gathered in _jobs_of(chain, "gather") if _scores_all_of(chain, gathered, dataset)]
    scored = max((gathered["facts"]["sentences"] for gathered in whole), default=count)
    if scored < count:
        line += f"; {scored} were scored, since a repeated sentence is scored once"
    return line


def _data(chain: Audit) -> Iterator[str]:
    for job in _jobs_of(chain, "select"):
        yield _selection(chain, job)
    for job in _jobs_of(chain, "fetch"):
        (checksum,) = job["outputs"].values()
        origin = [job["settings"].get(key) for key in ("treebank", "tag", "licence")]
        parts = [PurePosixPath(job["name"]).name, *origin, f"SHA-256 {checksum[:12]}"]
        yield ", ".join(filter(None, parts))


def _models(chain: Audit) -> Iterator[str]:
    for job in _jobs_of(chain, "model"):
        yield f"{job['facts']['name']}, revision {job['facts']['revision'][:12]}"


def _plain(values: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items() if not isinstance(value, dict | None))


def _precision(job: Record) -> str:
    precision = " and ".join(precisions_of_runs(job["facts"], job["settings"]["precision"]))
    types = {name for run in computing_runs(job["facts"]) for name in run.get("types", {}).values()}
    if precision == "half" and types:
        precision += f" ({' and '.join(sorted(types))})"
    return precision


def _settings(chain: Audit) -> Iterator[str]:
    for job in _jobs_of(chain, "score"):
        scorer = job["name"].split("/")[2]
        # A score's identity has the settings that were used, and none that its estimator ignores.
        used = job["facts"]["identity"]["settings"]
        yield f"{scorer}: {_plain(used)}, seed {job['settings']['seed']}, {_precision(job)}"
    variants = {name for job in _jobs_of(chain, "decode") for name in job["settings"]["variants"]}
    if variants:
        yield f"decoded under: {', '.join(sorted(variants))}"


def _commit(code: dict[str, Any]) -> str:
    commit: str = (code["commit"] or code["digest"])[:7]
    return f"{commit}+changes" if code["dirty"] else commit


def _code(chain: Audit) -> Iterator[str]:
    jobs = list(chain.jobs.values())
    if not jobs:
        return
    if script := jobs[0].get("script"):
        yield f"{script}; the identifier of its result is {identifier(jobs[0])}"
    runs = [run for job in jobs for run in (job["environment"], *computing_runs(job["facts"]))]
    versions = dict.fromkeys(run["code"]["version"] for run in runs)
    commits = dict.fromkeys(_commit(run["code"]) for run in runs)
    yield f"deltaparse {', '.join(versions)}, at {', '.join(commits)}"
    yield f"ran on {'; '.join(sorted({run['device'] for run in runs}))}"


def _absent(chain: Audit) -> Iterator[str]:
    absent = [path for path, state in chain.files.items() if state == "absent"]
    if absent:
        folders = ", ".join(Counter(path.partition("/")[0] for path in absent))
        yield f"{len(absent)} files, in {folders}. Their hashes are checked between the records."
        yield "An archive leaves out treebank text, which is not ours to pass on, and whatever is quick to make again."


def _commands(chain: Audit) -> Iterator[str]:
    target = chain.command_path(chain.target)
    if (chain.root / "treebanks").is_dir():
        yield f"make it again:  snakemake {target} --force, with the run's --configfile"
    else:
        yield f"make it again:  deltaparse rebuild {chain.command_path('')} results/rebuilt"
    yield f"every hash:     deltaparse audit --full {target}"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    """Distinct lines, wrapped and cut to the room that this heading has."""
    wrapper = textwrap.TextWrapper(
        WIDTH - _HEADING_WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    wrapped = [part for line in dict.fromkeys(lines) for part in wrapper.wrap(line)]
    room = _ROOM[heading]
    if len(wrapped) > room:
        wrapped[room - 1 :] = [f"and {len(wrapped) - room + 1} more lines; see --full"]
    return [f"{'' if number else heading:<{_HEADING_WIDTH}}{line}" for number, line in enumerate(wrapped)]


def summarise(chain: Audit) -> str:
    sections = {
        "failed": (f"{path}: {problem}" for path, problem in chain.advice().items()),
        "data": _data(chain),
        "models": _models(chain),
        "settings": _settings(chain),
        "code": _code(chain),
        "absent": _absent(chain),
        "commands": _commands(chain),
    }
    lines = [chain.verdict]
    for heading, content in sections.items():
        lines += _section(heading, content)
    return "\n".join(lines)
