"""Files that several steps of one process read, parsed once. They are remembered by their content."""

from functools import lru_cache
from pathlib import Path

from deltaparse.files import sha256
from deltaparse.store.trees import Trees, read_trees
from deltaparse.treebank.read import read
from deltaparse.treebank.sentence import Sentence


@lru_cache(32)
def _sentences(path: Path, _checksum: str) -> list[Sentence]:
    return list(read(path))


@lru_cache(128)
def _trees(path: Path, _checksum: str) -> Trees:
    return read_trees(path)


def load_sentences(path: Path) -> list[Sentence]:
    return _sentences(path, sha256(path))


def load_trees(path: Path) -> Trees:
    return _trees(path, sha256(path))
