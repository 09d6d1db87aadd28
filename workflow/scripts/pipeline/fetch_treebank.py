"""Copy a treebank from the mirror or a local path, or download it, and check it."""

from pathlib import Path

from deltaparse.files import user_files
from deltaparse.hashes import sha256
from deltaparse.progress import log
from deltaparse.stored import write_text
from deltaparse.study.job import Job, recorded
from deltaparse.treebank.fetch import ChecksumError, fetch_parts, join
from deltaparse.treebank.read import read


def download(job: Job, urls: list[str], destination: Path) -> str:
    """A file with no pinned checksum is held to that of its first download."""
    pinned, mirrored = job.settings["sha256"], job.settings.get("mirrored", "")
    # Not an output: Snakemake would delete it before fetching again.
    first_seen = job.root / "checksums" / f"{destination.stem}.sha256"
    remembered = first_seen.read_text().strip() if not pinned and first_seen.exists() else None
    try:
        origin = fetch_parts(urls, mirrored, job.settings.get("listing"), destination, pinned or remembered)
    except ChecksumError as error:
        if not remembered:
            raise
        advice = f"the first download set it, so to accept the change delete {first_seen}"
        raise ChecksumError(f"{error}; {advice}") from None
    if not pinned and not remembered:
        write_text(first_seen, sha256(destination) + "\n")
        log.warning("%s is not pinned; from now on its SHA-256 must be %s", mirrored, sha256(destination))
    return origin


with recorded(snakemake, __file__) as job:
    locations = job.settings["locations"]
    given = locations.get("url") or locations["path"]
    parts = [given] if isinstance(given, str) else given
    if "url" in locations:
        job.facts["origin"] = download(job, parts, job.outputs[0])
    else:
        # Each file is read where it lies, so that an error names the user's own file.
        files = [file for part in parts for file in user_files(part)]
        job.facts = {"origin": "local file", "sentences": sum(1 for file in files for _ in read(file))}
        join(files, job.outputs[0], job.settings["sha256"])
        if len(files) > 1:
            job.facts["parts"] = [file.name for file in files]
