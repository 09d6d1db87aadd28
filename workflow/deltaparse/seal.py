"""A checksum inside a stored file, over all its bytes, so that damage shows wherever the file is copied."""

import hashlib
import re
from pathlib import Path

from deltaparse.errors import InputError, repair

_MARK = b"deltaparse-sha256:"
_SEAL = re.compile(_MARK + b"(.{64})", re.DOTALL)
# A writer puts this somewhere in the file's metadata, and `sealed` fills it in.
BLANK = _MARK.decode() + "0" * 64


def sealed(data: bytes) -> bytes:
    return data.replace(BLANK.encode(), _MARK + hashlib.sha256(data).hexdigest().encode(), 1)


def check_seal(path: Path, data: bytes) -> bool:
    """Refuse a damaged file, and say whether it has a seal. Files of release 0.1.0 have none."""
    if not (found := _SEAL.search(data)):
        return False
    checksum, view = hashlib.sha256(), memoryview(data)
    for part in (view[: found.start()], BLANK.encode(), view[found.end() :]):
        checksum.update(part)
    if checksum.hexdigest().encode() != found[1]:
        raise damaged(path, "it does not match its own checksum")
    return True


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged: {cause}. {repair(path)}")
