"""Which file each instance's name means."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from corras_cli.errors import InputError, counted, listed, quoted, raise_all
from corras_cli.features.folders import is_companion
from corras_cli.io.files.compressed import without_compression

_LEAST_MATCHED = 0.5
"""With a smaller share of the names, the directory is likely the wrong one."""
_MOST_PROBLEMS = 10
_SPELLINGS = _EXACT, _UNPACKED, _STEM, _COMPANION_STEM = range(4)
"""These are the ways to spell a file's name, from the strictest to the loosest. So `a` means
a.mps rather than its companion a.sol, but may mean a.txt if there is nothing else."""

_Looseness = tuple[bool, int]
"""This says whether a name fits only without some directories, and in which spelling."""
_Index = dict[tuple[_Looseness, str], list[str]]


def _tails(name: str) -> list[str]:
    """List the path, and then the same without one more of its leading directories each time."""
    parts = PurePosixPath(normalize("NFC", name).replace("\\", "/").lstrip("/")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))] or [name]


def _index(files: Sequence[str]) -> _Index:
    """List the files under each spelling of their whole paths, and of the ends of those."""
    index: _Index = defaultdict(list)
    for file in files:
        plain = without_compression(file)
        stem = plain.removesuffix(PurePosixPath(plain).suffix)
        loosest = _COMPANION_STEM if is_companion(file) else _STEM
        for spelling, text in ((_EXACT, file), (_UNPACKED, plain), (loosest, stem)):
            for cut, tail in enumerate(_tails(text)):
                index[(cut > 0, spelling), tail].append(file)
    return index


def _likeliest(name: str, index: _Index) -> tuple[_Looseness, list[str]] | None:
    """Find the files that a name fits best. The longest part of its path decides."""
    tails = zip(_tails(name), _tails(without_compression(name)), strict=False)
    for cut, (exact, plain) in enumerate(tails):
        # Either the name or the file may lose directories, but not both.
        for is_end, spelling in product([False] if cut else [False, True], _SPELLINGS):
            if files := index.get(((is_end, spelling), exact if spelling == _EXACT else plain)):
                return (cut > 0 or is_end, spelling), files
    return None


def match_files(names: Sequence[str], files: Sequence[str], directory: Path) -> dict[str, str]:
    """Find each name's file. A name may have more or fewer directories, and lack suffixes."""
    index, problems = _index(files), []
    claims = defaultdict[str, list[tuple[_Looseness, str]]](list)
    for name in names:
        if not (found := _likeliest(name, index)):
            continue
        looseness, fitting = found
        if len(fitting) > 1:
            problems.append(
                f"{quoted(name)} fits {listed(fitting, 3)}. Write more of its path in the "
                "table, or give a directory that has only one of them."
            )
        else:
            claims[fitting[0]].append((looseness, name))
    matched = {}
    for file, claimants in claims.items():
        (looseness, name), *others = sorted(claimants)
        if rivals := [other for theirs, other in others if theirs == looseness]:
            problems.append(
                f"{listed([name, *rivals], 3)} all fit the one file {quoted(file)}. Give the "
                "directory that has each of them under its own path."
            )
        matched[name] = file
    raise_all(f"--instances {directory}", problems, _MOST_PROBLEMS)
    if len(matched) < _LEAST_MATCHED * len(names):
        lacking = [name for name in names if name not in matched]
        raise InputError(
            f"Only {len(matched):,} of the {counted(len(names), 'instance')} have a file below "
            f"{directory}. There is none for {listed(lacking, 3)}; its files are "
            f"{listed(files, 3)}. Give the directory of the files that the runs name."
        )
    return matched
