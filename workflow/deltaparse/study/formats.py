"""The files that jobs hand to one another: fetched models, scores and trees. The last two hold no treebank text."""

import io
import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from deltaparse.decode.labels import RELATIONS
from deltaparse.errors import InputError, repair
from deltaparse.hashes import canonical, sha256
from deltaparse.methods.base import Scores
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.stored import BLANK, check_format, check_seal, read_document, sealed, write_bytes
from deltaparse.study.runs.compat import facts_in
from deltaparse.study.runs.provenance import check_against_record
from deltaparse.systems.trees import Tree
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample
from deltaparse.treebank.sentence import Sentence


def write_table(path: Path, columns: dict[str, Any], header: dict[str, Any]) -> None:
    table = pa.table(columns).replace_schema_metadata({"deltaparse": canonical(header)})
    buffer = io.BytesIO()
    options = {
        "compression": "zstd",
        "use_dictionary": False,
        "write_statistics": False,
        "write_page_checksum": True,
    }
    with pq.ParquetWriter(buffer, table.schema, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"seal": BLANK})
    write_bytes(path, sealed(buffer.getvalue()))


def read_table(path: Path, kind: str, version: int, columns: list[str] | None = None) -> tuple[Any, dict[str, Any]]:
    try:
        if not check_seal(path, data := path.read_bytes()):
            check_against_record(path, data)
        table = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True).read(columns)
        header: dict[str, Any] = json.loads((table.schema.metadata or {}).get(b"deltaparse", b"{}"))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path}: not a readable {kind} file ({error}). {repair(path)}") from None
    check_format(path, header, kind, version)
    return table, header


def pack_matrices(matrices: list[Any]) -> Any:
    flat = [matrix.astype("float32").ravel() for matrix in matrices]
    return pa.array(flat, pa.list_(pa.float32()))


def unpack_matrices(column: Any) -> list[Any]:
    flat = (cell.values.to_numpy() for cell in column)
    return [values.reshape((round(len(values) ** 0.5),) * 2) for values in flat]


SCORES, SCORES_VERSION = "deltaparse-scores", 3
# Before this version, a column `relations` could only be a scorer's own matrix of that name.
_RELATIONS_SINCE = 3


def write_scores(path: Path, scores: Mapping[str, Scores], identity: dict[str, Any]) -> None:
    """A row a sentence, and a column a quantity. `identity` is all that affects a score besides the sentence."""
    keys = sorted(scores)
    columns: dict[str, Any] = {"key": keys}
    for quantity in sorted({name for row in scores.values() for name in row.matrices}):
        columns[quantity] = pack_matrices([scores[key].matrices[quantity] for key in keys])
    if any(row.evidence for row in scores.values()):
        columns["evidence"] = [json.dumps(scores[key].evidence, sort_keys=True) for key in keys]
    if any(row.tags for row in scores.values()):
        columns["tags"] = [scores[key].tags for key in keys]
    if any(row.relations is not None for row in scores.values()):
        columns["relations"] = pack_matrices([scores[key].relations for key in keys])
    write_table(path, columns, {"format": SCORES, "version": SCORES_VERSION, "identity": identity})


def read_scores(path: Path) -> tuple[dict[str, Scores], dict[str, Any]]:
    """Each sentence's scores by its key, and all that they depend on besides the sentence.

    >>> rows, identity = read_scores(Path("results/scores/ewt-dev-10/pmi/seed0.parquet"))  # doctest: +SKIP
    >>> rows[sentence.text.key].matrices["score"]  # [tokens, tokens]  # doctest: +SKIP
    """
    table, header = read_table(path, SCORES, SCORES_VERSION)
    rows = [Scores({}) for _ in range(len(table))]
    for name in table.column_names:
        column = table[name]
        if name == "evidence":
            for row, evidence in zip(rows, column.to_pylist(), strict=True):
                row.evidence = json.loads(evidence)
        elif name == "tags":
            for row, tags in zip(rows, column.to_pylist(), strict=True):
                row.tags = tags
        elif name == "relations" and header["version"] >= _RELATIONS_SINCE:
            for row, cell in zip(rows, column, strict=True):
                row.relations = cell.values.to_numpy().reshape(-1, len(RELATIONS))
        elif name != "key":
            for row, matrix in zip(rows, unpack_matrices(column), strict=True):
                row.matrices[name] = matrix
    keys = table["key"].to_pylist()
    return dict(zip(keys, rows, strict=True)), header["identity"]


def read_identity(path: Path) -> dict[str, Any]:
    identity: dict[str, Any] = read_table(path, SCORES, SCORES_VERSION, columns=[])[1]["identity"]
    return identity


TREES, TREES_VERSION = "deltaparse-trees", 1
# Each has a value for every token, or is null. Release 0.1.0 wrote none of them.
_BY_TOKEN = {"heads": pa.int16(), "probabilities": pa.float32(), "relations": pa.string(), "tags": pa.string()}
# By variant, then by seed, then by the sentence's number in its dataset.
Trees = Mapping[str, Mapping[int, Mapping[int, Tree]]]


def write_trees(path: Path, trees: Trees, facts: list[dict[str, Any]]) -> None:
    """`facts` has what is known about each variant."""
    rows = [
        (variant, seed, number, tree)
        for variant, seeds in trees.items()
        for seed, sentences in seeds.items()
        for number, tree in sentences.items()
    ]
    keys = "variant", "seed", "sentence"
    columns = {name: [row[index] for row in rows] for index, name in enumerate(keys)}
    columns["edges"] = pa.array([tree.edges for *_, tree in rows], pa.list_(pa.list_(pa.int16())))
    columns["weights"] = pack_matrices([tree.weights for *_, tree in rows])
    for name, kind in _BY_TOKEN.items():
        columns[name] = pa.array([getattr(tree, name) for *_, tree in rows], pa.list_(kind))
    write_table(path, columns, {"format": TREES, "version": TREES_VERSION, "facts": facts})


def read_facts(path: Path) -> list[dict[str, Any]]:
    """The facts of each variant in a file of trees."""
    return facts_in(read_table(path, TREES, TREES_VERSION, columns=[])[1])


def read_trees(path: Path) -> Trees:
    table, _ = read_table(path, TREES, TREES_VERSION)
    trees: dict[str, dict[int, dict[int, Tree]]] = {}
    rows = table.drop_columns("weights").to_pylist()
    for row, weights in zip(rows, unpack_matrices(table["weights"]), strict=True):
        edges = [(i, j) for i, j in row["edges"]]
        tree = Tree(edges, weights, **{name: row.get(name) for name in _BY_TOKEN})
        trees.setdefault(row["variant"], {}).setdefault(row["seed"], {})[row["sentence"]] = tree
    return trees


MODEL, MODEL_VERSION = "deltaparse-model", 1


def fetched_model(path: Path, location: str | None = None) -> Checkpoint:
    """A model at the revision that was fetched; with its weights if its location is given. Never uses the network."""
    fetched = read_document(path, MODEL, MODEL_VERSION)
    if location is None:
        return Checkpoint(fetched["name"], fetched["revision"], Path())
    found = locate(location, fetched["revision"], allow_pickle=fetched["allow_pickle"], offline=True)
    if found.revision != fetched["revision"]:
        raise InputError(f"{location}: the folder has changed since it was fetched. {repair(path)}")
    return found


# The comment that gives a selected sentence's place in its treebank.
INDEX = "treebank_index"


@lru_cache(8)
def _parsed_sentences(path: Path, _checksum: str) -> list[Sentence]:
    return list(read(path))


def read_sentences(path: Path, size: int | None = None, seed: int = 0) -> dict[int, Sentence]:
    """A dataset's sentences by number, or a scorer's subsample of them. A process parses each file once."""
    sentences = _parsed_sentences(path, sha256(path))
    return {number: sentences[number] for number in subsample(sentences, size, seed)}
