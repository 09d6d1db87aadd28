"""Parquet files whose metadata names their format and version."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from deltaparse.errors import InputError
from deltaparse.files import atomic, canonical, check_format


def write_table(path: Path, columns: dict[str, Any], header: dict[str, Any]) -> None:
    table = pa.table(columns).replace_schema_metadata({"deltaparse": canonical(header)})
    with atomic(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", use_dictionary=False, write_statistics=False)


def read_table(path: Path, kind: str, version: int, columns: list[str] | None = None) -> tuple[Any, dict[str, Any]]:
    try:
        table = pq.ParquetFile(path).read(columns)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable {kind} file ({error})") from None
    header: dict[str, Any] = json.loads((table.schema.metadata or {}).get(b"deltaparse", b"{}"))
    check_format(path, header, kind, version)
    return table, header


def pack_matrices(matrices: list[Any]) -> Any:
    return pa.array([matrix.astype("float32").ravel() for matrix in matrices], pa.list_(pa.float32()))


def unpack_matrices(column: Any) -> list[Any]:
    flat = (cell.values.to_numpy() for cell in column)
    return [values.reshape((round(len(values) ** 0.5),) * 2) for values in flat]
