"""JSON, and the stamp of kind and version that every stored file bears."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corras_cli.errors import InputError
from corras_cli.io.files import limits
from corras_cli.io.files.text import read_bytes


def check_format(document: Any, kind: str, version: int, source: Path) -> None:
    """Require that a stored file names this kind, and a format version up to `version`."""
    if not isinstance(document, dict) or document.get("kind") != f"corras {kind}":
        raise InputError(f"{source} is not a corras {kind}. Check the path.")
    found = document.get("version")
    if isinstance(found, int) and found > version:
        raise InputError(
            f"{source} has format version {found}, which is newer than this corras reads "
            f"({version}). Upgrade corras."
        )
    if found not in range(1, version + 1):
        raise InputError(f"{source} is damaged: it has no valid format version.")


def stamped(kind: str, version: int, content: Mapping[str, Any]) -> dict[str, Any]:
    return {"kind": f"corras {kind}", "version": version, **content}


def to_json(value: Any, indent: int | None = None) -> str:
    """Write JSON in ASCII, so that it is valid in any locale and can't steer a terminal."""
    return json.dumps(value, indent=indent, allow_nan=False)


def json_line(value: Any) -> str:
    """Write what `to_json` would, but faster, for streams of records with many numbers."""
    import orjson

    text = orjson.dumps(value).decode()
    return text if text.isascii() and "\x7f" not in text else to_json(json.loads(text))


def read_json(path: Path, kind: str) -> Any:
    content = read_bytes(path, limits.JSON_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a corras {kind}: it is not JSON ({error}).") from None
