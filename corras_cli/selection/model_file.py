"""The model file: a pickle of plain data, written with joblib and read without running code."""

import hashlib
import io
import pickle
import pickletools
from pathlib import Path
from typing import Any, NoReturn

from corras_cli.errors import InputError
from corras_cli.io.files import limits
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.kinds import MODEL
from corras_cli.io.files.text import read_bytes
from corras_cli.io.files.versioned import check_format, stamped
from corras_cli.selection.model import Model
from corras_cli.selection.schema import VERSION, arguments, plain_record
from corras_cli.selection.upgrades import UPGRADES

KIND = "model"
_BLANK = "0" * 64
_MOST_OPCODES = 5_000_000
# What plain data needs. Nothing here imports, calls or allocates by a number from the file.
_OPCODES = frozenset(
    {"PROTO", "FRAME", "STOP", "MARK", "MEMOIZE", "BINGET", "LONG_BINGET", "NONE", "NEWTRUE"}
    | {"NEWFALSE", "BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT", "SHORT_BINUNICODE"}
    | {"BINUNICODE", "SHORT_BINBYTES", "BINBYTES", "EMPTY_LIST", "APPEND", "APPENDS"}
    | {"EMPTY_DICT", "SETITEM", "SETITEMS"}
)


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def _checksum(content: bytes, stated: str) -> str:
    """Return the SHA-256 of the whole file, with zeros in the checksum's own place."""
    place, view = content.index(stated.encode()), memoryview(content)
    digest = hashlib.sha256(view[:place])
    digest.update(_BLANK.encode())
    digest.update(view[place + len(stated) :])
    return digest.hexdigest()


def write_model(path: Path, model: Model) -> None:
    import joblib

    buffer = io.BytesIO()
    document = stamped(KIND, VERSION, {"checksum": _BLANK, "content": plain_record(model)})
    joblib.dump(document, buffer, protocol=4)
    content = buffer.getvalue()
    if len(content) > limits.MODEL_BYTES:
        raise InputError("The model would be past the limit of 1 GiB. Use fewer --trees.")
    write_file(
        path, content.replace(_BLANK.encode(), _checksum(content, _BLANK).encode(), 1), MODEL
    )


def _unpickle(content: bytes) -> Any:
    for count, (opcode, _, _) in enumerate(pickletools.genops(content)):
        if opcode.name not in _OPCODES or count > _MOST_OPCODES:
            raise ValueError(opcode.name)
    return _PlainUnpickler(io.BytesIO(content)).load()


def read_model(path: Path) -> tuple[Model, int]:
    """Return the model in a file of any released format version, and that version."""
    if (path.is_file() or path.is_dir()) and not MODEL.is_at(path):
        raise InputError(
            f"{path} is {'not a corras model' if path.stat().st_size else 'empty'}. The model "
            f"comes first on the command line; make one with `corras fit DATA -o model.pkl`. "
            "If this is DATA, its features go after --features."
        )
    content = read_bytes(path, limits.MODEL_BYTES)
    try:
        document = _unpickle(content)
        check_format(document, KIND, VERSION, path)
        if _checksum(content, document["checksum"]) != document["checksum"]:
            raise ValueError("checksum")
        record = document["content"]
        for version in range(document["version"], VERSION):
            record = UPGRADES[version](record)
        return Model(**arguments(record)), document["version"]
    except InputError:
        raise
    except Exception:  # Damage can surface as nearly any error, as the pickle module warns.
        raise InputError(
            f"{path} is damaged: it is cut short, or was changed after it was written. Copy it "
            "again, or make a new one with `corras fit`."
        ) from None
