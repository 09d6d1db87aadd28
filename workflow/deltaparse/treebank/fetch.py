"""Gets a treebank: from the mirror folder if it is there, else by a checked download. Nothing partial is left."""

import os
import shutil
import time
from pathlib import Path

import pooch
import requests

from deltaparse.errors import DownloadError
from deltaparse.files import atomic, public_url, sha256
from deltaparse.progress import log

MIRROR = "DELTAPARSE_TREEBANKS"


def _verify(path: Path, expected: str | None, origin: object) -> None:
    if expected and (found := sha256(path)) != expected.lower():
        raise DownloadError(f"{origin}: wrong checksum; expected SHA-256 {expected}, found {found}")


def copy(source: Path, destination: Path, expected: str | None) -> None:
    with atomic(destination) as scratch:
        shutil.copyfile(source, scratch)
        _verify(scratch, expected, source)


def download(url: str, destination: Path, expected: str | None, attempts: int = 3, pause: float = 2) -> None:
    """Tries again after a failure that may pass: a lost connection, or an error of the server's own."""
    for attempt in range(1, attempts + 1):
        try:
            with atomic(destination) as scratch:
                pooch.HTTPDownloader(timeout=60)(url, str(scratch), None)
                _verify(scratch, expected, public_url(url))
            return
        except requests.HTTPError as error:
            status = error.response.status_code
            cause = f"the server answered {status} {error.response.reason}"
            if status < 500 and status != 429:
                raise DownloadError(f"{public_url(url)}: {cause}; check the name, release or address") from None
        except requests.exceptions.ChunkedEncodingError:
            cause = "the connection was cut before the file ended"
        except requests.RequestException as error:
            cause = f"the server cannot be reached ({type(error).__name__})"
        if attempt < attempts:
            log.warning("%s: %s; trying again", public_url(url), cause)
            time.sleep(pause * attempt)
    raise DownloadError(
        f"{public_url(url)}: {cause}, {attempts} times; without internet, set {MIRROR} to a mirror folder"
    )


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
