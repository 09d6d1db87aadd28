"""Gets a treebank: from the mirror folder if it is there, else by a checked download. Nothing partial is left."""

import os
import shutil
from pathlib import Path

import pooch
import requests

from deltaparse.errors import DownloadError
from deltaparse.files import atomic, public_url, sha256

MIRROR = "DELTAPARSE_TREEBANKS"


def _verify(path: Path, expected: str | None, origin: object) -> None:
    if expected and (found := sha256(path)) != expected.lower():
        raise DownloadError(f"{origin}: wrong checksum; expected SHA-256 {expected}, found {found}")


def copy(source: Path, destination: Path, expected: str | None) -> None:
    with atomic(destination) as scratch:
        shutil.copyfile(source, scratch)
        _verify(scratch, expected, source)


def _attempt(url: str, scratch: str, _: object) -> None:
    """pooch tries again after any error of `requests`, so one that cannot pass is raised as ours."""
    try:
        pooch.HTTPDownloader(timeout=60)(url, scratch, None)
    except requests.HTTPError as error:
        if error.response.status_code < 500 and error.response.status_code != 429:
            raise DownloadError(f"{public_url(url)}: {_cause(error)}; check the name, release or address") from None
        raise


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut before the file ended"
    return f"the server cannot be reached ({type(error).__name__})"


def download(url: str, destination: Path, expected: str | None, attempts: int = 3) -> None:
    pooch.get_logger().setLevel("WARNING")  # It would print the address with its password.
    with atomic(destination) as scratch:
        name = scratch.name
        source = pooch.Pooch(scratch.parent, "", {name: None}, {name: url}, retry_if_failed=attempts - 1)
        try:
            source.fetch(name, downloader=_attempt)
        except requests.RequestException as error:
            raise DownloadError(
                f"{public_url(url)}: {_cause(error)}, {attempts} times; "
                f"without internet, set {MIRROR} to a mirror folder"
            ) from None
        _verify(scratch, expected, public_url(url))


def fetch(url: str, mirrored: str, destination: Path, expected: str | None) -> str:
    """Look for `mirrored`, and then for the bare file name, in the mirror. Returns "mirror" or "download"."""
    if mirror := os.environ.get(MIRROR):
        nested, flat = Path(mirror, mirrored), Path(mirror, Path(mirrored).name)
        # Releases share file names, so a bare name counts only if the checksum vouches for it.
        if nested.is_file() or (expected and flat.is_file() and sha256(flat) == expected):
            copy(nested if nested.is_file() else flat, destination, expected)
            return "mirror"
    download(url, destination, expected)
    return "download"
