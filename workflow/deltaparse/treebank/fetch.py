"""Gets a treebank: from the mirror folder if it is there, else by a checked download. Nothing partial is left."""

import json
import os
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pooch
import requests

from deltaparse.errors import DownloadError
from deltaparse.files import public_url
from deltaparse.hashes import sha256
from deltaparse.stored import atomic
from deltaparse.treebank.lines import read_lines

MIRROR = "DELTAPARSE_TREEBANKS"


class ChecksumError(DownloadError):
    """The file is not the one that was expected."""


class MissingError(DownloadError):
    """The server has no such file."""


def _verify(path: Path, expected: str | None, origin: object) -> None:
    if expected and (found := sha256(path)) != expected.lower():
        raise ChecksumError(f"{origin}: wrong checksum; expected SHA-256 {expected}, found {found}")


def copy(source: Path, destination: Path, expected: str | None) -> None:
    with atomic(destination) as scratch:
        shutil.copyfile(source, scratch)
        _verify(scratch, expected, source)


def join(parts: Sequence[Path], destination: Path, expected: str | None) -> None:
    """One file is copied as it is. Several become one UTF-8 file, with a blank line after each."""
    if len(parts) == 1:
        copy(parts[0], destination, expected)
        return
    with atomic(destination) as scratch:
        with scratch.open("w", encoding="utf-8", newline="\n") as stream:
            for part in parts:
                stream.writelines(line for _, line in read_lines(part))
                stream.write("\n\n")
        _verify(scratch, expected, f"{parts[0].name} and the other parts, joined")


def _attempt(url: str, scratch: str, _: object) -> None:
    """pooch tries again after any error of `requests`, so one that cannot pass is raised as ours."""
    try:
        pooch.HTTPDownloader(timeout=60)(url, scratch, None)
    except requests.HTTPError as error:
        if error.response.status_code < 500 and error.response.status_code != 429:
            raise MissingError(f"{public_url(url)}: {_cause(error)}; check the name, release or address") from None
        raise


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut before the file ended"
    return f"the server cannot be reached ({type(error).__name__})"


def download(url: str, destination: Path, expected: str | None, attempts: int = 3, variable: str = MIRROR) -> None:
    pooch.get_logger().setLevel("WARNING")  # It would print the address with its password.
    with atomic(destination) as scratch:
        scratch.unlink(missing_ok=True)  # pooch would take an empty file for the download.
        name = scratch.name
        source = pooch.Pooch(scratch.parent, "", {name: None}, {name: url}, retry_if_failed=attempts - 1)
        try:
            source.fetch(name, downloader=_attempt)
        except requests.RequestException as error:
            raise DownloadError(
                f"{public_url(url)}: {_cause(error)}, {attempts} times; "
                f"without internet, set {variable} to a mirror folder"
            ) from None
        _verify(scratch, expected, public_url(url))


def fetch(url: str, mirrored: str, destination: Path, expected: str | None, variable: str = MIRROR) -> str:
    """Look for `mirrored`, then for its bare name, in the folder that `variable` names. Says "mirror" or "download"."""
    if mirror := os.environ.get(variable):
        nested, flat = Path(mirror, mirrored), Path(mirror, Path(mirrored).name)
        # Releases share file names, so a bare name counts only if the checksum vouches for it.
        if nested.is_file() or (expected and flat.is_file() and sha256(flat) == expected):
            copy(nested if nested.is_file() else flat, destination, expected)
            return "mirror"
    download(url, destination, expected, variable=variable)
    return "download"


def _parts_among(names: Sequence[str], file: str) -> list[str]:
    """UD splits a large `de_hdt-ud-train.conllu` into `de_hdt-ud-train-a-1.conllu` and so on."""
    whole = [name for name in names if fnmatchcase(name, file)]
    return whole or sorted(name for name in names if fnmatchcase(name, file.replace(".conllu", "-*.conllu")))


def _listed_parts(listing: str, url: str, scratch: Path) -> list[str]:
    """The addresses of the files that stand for the one at `url`, from a listing in the form that GitHub gives."""
    download(listing, scratch / "listing.json", None)
    names = [entry["name"] for entry in json.loads((scratch / "listing.json").read_bytes())]
    folder, _, file = url.rpartition("/")
    if not (parts := _parts_among(names, file)):
        present = ", ".join(name for name in names if name.endswith(".conllu")) or "none"
        raise DownloadError(f"{public_url(folder)} has no {file}, whole or in parts; its treebank files are: {present}")
    return [f"{folder}/{name}" for name in parts]


def fetch_parts(
    urls: Sequence[str], mirrored: str, listing: str | None, destination: Path, expected: str | None
) -> str:
    """As `fetch`, for several addresses, or for a UD treebank whose `listing` may show it to be in parts."""
    if listing and (mirror := os.environ.get(MIRROR)):
        folder = Path(mirror, mirrored).parent
        if names := _parts_among([path.name for path in folder.glob("*")], Path(mirrored).name):
            join([folder / name for name in names], destination, expected)
            return "mirror"
    if len(urls) == 1 and not (listing and "*" in mirrored):
        try:
            return fetch(urls[0], mirrored, destination, expected)
        except MissingError:
            if not listing:
                raise
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".") as scratch:
        addresses = _listed_parts(listing, urls[0], Path(scratch)) if listing else urls
        names = [PurePosixPath(urlsplit(url).path).name for url in addresses]
        parts = [Path(scratch, f"{number}-{name}") for number, name in enumerate(names, 1)]
        for url, part in zip(addresses, parts, strict=True):
            download(url, part, None)
        join(parts, destination, expected)
    return "download"
