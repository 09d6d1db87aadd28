"""Parquet files whose metadata names their format and version."""

import io
import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from deltaparse.errors import InputError, repair
from deltaparse.files import canonical, check_format, write_bytes
from deltaparse.seal import BLANK, check_seal, sealed
from deltaparse.store.provenance import check_against_record


def write_table(path: Path, columns: dict[str, Any], header: dict[str, Any]) -> None:
    table = pa.table(columns).replace_schema_metadata({"deltaparse": canonical(header)})
    buffer = io.BytesIO()
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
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
    return pa.array([matrix.astype("float32").ravel() for matrix in matrices], pa.list_(pa.float32()))


def unpack_matrices(column: Any) -> list[Any]:
    flat = (cell.values.to_numpy() for cell in column)
    return [values.reshape((round(len(values) ** 0.5),) * 2) for values in flat]
