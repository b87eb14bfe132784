"""This module finds the constructs of an MPS file, and respells it so that HiGHS reads it right."""

import re
from collections.abc import Iterator
from itertools import pairwise

from corras_cli.errors import quoted
from corras_cli.features.base import Malformed, Unsupported
from corras_cli.features.parsers.spelling import AMBIGUOUS, NUMBER, UNUSUAL, escaped

_ROWS = (b"ROWS", b"LAZYCONS", b"USERCUTS")
_SETS = (b"RHS", b"RANGES", b"BOUNDS")
_QUADRATIC = (b"QUADOBJ", b"QMATRIX", b"QSECTION")
_SPECIAL = (b"SOS", b"SETS", b"INDICATORS", b"QCMATRIX")
_HEAD = (b"NAME", b"OBJSENSE", b"OBJSENS")
_SECTIONS = (*_HEAD, *_ROWS, b"COLUMNS", *_SETS, *_QUADRATIC, *_SPECIAL, b"ENDATA")
KEYWORD = rb"(?i:%s|CSECTION|OBJNAME)" % b"|".join(_SECTIONS)
_HEADER = (
    # A section begins with a lone word, which must be a known one if it is indented,
    rb"\n(?:[ \t]*+(?!(?i:MAX|MIN))(?=[A-Za-z]++[ \t]*+\n)(?:(?<=\n)|(?=%s\s))([A-Za-z]++)"
    # or with one of the keywords that have more on their line.
    rb"|(NAME|OBJSENSE|OBJNAME|[QC]SECTION|QCMATRIX)(?=[ \t]))(.*)" % KEYWORD
)
_PLAIN_ORDER = rb"NAME (OBJSENSE )?ROWS COLUMNS RHS (RANGES )?(BOUNDS )?(?!RANGES|RHS)"
_VALUE, _NAME = rb"[-+]?+" + NUMBER, rb"[!-#%-)+-~][!-~]*+"
_PAIRS = rb"(?: ++%s ++%s){1,2}+" % (_NAME, _VALUE)
_BOUND = rb"(?:(?:UP|LO|FX|LI|UI|SC) ++\1 ++%s ++%s|(?:FR|MI|PL|BV) ++\1 ++%s(?: ++%s)?+)"
_PLAIN_LINES = {
    b"ROWS": rb"[NLGE] ++" + _NAME,
    b"COLUMNS": rb"%s(?:%s| ++'MARKER' ++'INT(?:ORG|END)')" % (_NAME, _PAIRS),
    b"RHS": rb"\1" + _PAIRS,
    b"RANGES": rb"\1" + _PAIRS,
    b"BOUNDS": _BOUND % (_NAME, _VALUE, _NAME, _VALUE),
}
"""A plain line of each section fits its pattern. \\1 is the set's name in the first line."""
_UNALIGNED = rb"\n(?! [A-Z ]{2} \S.{7}  \S|.*'MARKER')"
"""This finds a line whose first fields are not in the columns of the fixed format."""
_FIXED_FIELDS = ((1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, None))
_RISKY = rb"[^!-~]|\A[$*]|\A(?=%s\Z)." % KEYWORD
"""In a name, this finds an odd character, a comment's sign, or the start of a whole keyword."""

Section = tuple[bytes, bytes, bytes]
"""A section has its keyword, the rest of that line, and its lines, each after a newline."""


def _sections(text: bytes) -> Iterator[Section]:
    headers = list(re.finditer(_HEADER, text))
    for header, following in pairwise([*headers, None]):
        assert header
        keyword = (header[1] or header[2]).upper()
        if keyword == b"ENDATA":
            return
        if following:
            yield keyword, header[3], text[header.end() : following.start()]
    raise Malformed("it has no ENDATA line, so it seems to be cut off")


def _is_plain(keyword: bytes, lines: bytes) -> bool:
    first_set = {b"BOUNDS": rb"(?=\s+\S+ +(\S+)|)"}.get(keyword, rb"(?=\s+(\S+)|)")
    return bool(re.fullmatch(rb"%s(?:\n ++%s *+)*+" % (first_set, _PLAIN_LINES[keyword]), lines))


def _fits(keyword: bytes, fields: list[bytes]) -> bool:
    """Tell whether a line has the fields that its section needs. A set's name may be missing."""
    if keyword in _ROWS:
        return len(fields) == 2
    if keyword == b"BOUNDS":
        return 2 <= len(fields) <= 4
    if b"'MARKER'" in fields:
        return len(fields) == 3
    values = fields[:0:-2]
    sizes = (2, 3, 4, 5) if keyword in _SETS else (3, 5)
    return len(fields) in sizes and all(re.fullmatch(_VALUE, _number(v)) for v in values)


def _number(text: bytes) -> bytes:
    """Fortran writes its exponents with a D, and some writers spell out infinity."""
    return re.sub(rb"inf(inity)?", b"1e30", text.lower()).replace(b"d", b"e")


def _fixed_fields(line: bytes) -> list[bytes]:
    gaps = b"".join(line[end:start] for (_, end), (start, _) in pairwise(_FIXED_FIELDS))
    fields = [line[start:end].strip() for start, end in _FIXED_FIELDS]
    return [] if gaps.strip() else list(filter(None, fields))


def _lines(keyword: bytes, lines: bytes, fixed: bool) -> Iterator[list[bytes]]:
    for line in filter(bytes.strip, lines.split(b"\n")):
        fields = _fixed_fields(line) if fixed else line.split()
        if not _fits(keyword, fields):
            shown = quoted(line.strip().decode(errors="replace"))
            raise Unsupported("unknown_syntax", f"{shown} is no line of {keyword.decode()}")
        yield fields


def _respelled(
    keyword: bytes, lines: bytes, fixed: bool, columns: set[bytes], found: set[str]
) -> Iterator[bytes]:
    """Write the lines in free format, with safe names. `columns` gathers the columns' names."""
    sets = set()
    for fields in _lines(keyword, lines, fixed):
        kind = [fields.pop(0).upper()] if keyword in (*_ROWS, b"BOUNDS") else []
        if keyword == b"COLUMNS":
            columns.add(fields[0])
        if keyword in _SETS:
            has_set = len(fields) % 2 == 1
            if len(fields) < 3 and kind and kind[0] in (b"FR", b"MI", b"PL", b"BV", b"SC"):
                # These bounds may have a value or not, so only the name tells.
                has_set = len(fields) == 2 and fields[1] in columns
            sets.add(fields.pop(0) if has_set else b"")
            fields.insert(0, b"@set")
        is_marker = b"'MARKER'" in fields
        words = (
            _number(field) if place in (2, 4) and not is_marker else escaped(field, _RISKY)
            for place, field in enumerate(fields)
        )
        yield b"\n " + b" ".join([*kind, *words])
    if len(sets) > 1:
        found.add(AMBIGUOUS)
    if b"" in sets:
        found.add("blank_names")


def _head(text: bytes, sections: list[Section], found: set[str]) -> bytes:
    """Return the file's first lines, with the objective's direction wherever the file gives it."""
    senses = [rest + lines for keyword, rest, lines in sections if keyword.startswith(b"OBJSENS")]
    start = text[: re.search(rb"(?i)\n\s*ROWS\s|\Z", text).start()]  # type: ignore[union-attr]
    if senses:
        maximize = senses[0].strip().upper().startswith(b"MAX")
        is_plain = re.search(rb"\nOBJSENSE *\n +(MAX|MIN) *\Z", start)
        found |= {"objsense"} if is_plain else {"objsense", UNUSUAL}
    elif maximize := bool(re.search(rb"(?i)\n\* *SENSE *: *MAX", start)):
        # PuLP writes the direction so.
        found.add("sense_in_comment")
    return b"NAME\nOBJSENSE\n    MAX" if maximize else b"NAME"


def _has_keyword_names(parts: dict[bytes, bytes]) -> bool:
    """Tell whether a column is named like a section, or a row or column like a set."""
    first = {keyword: parts.get(keyword, b"").split(maxsplit=2) for keyword in _SETS}
    of_rows = [re.escape(word) for word in first[b"RHS"][:1] + first[b"RANGES"][:1]]
    of_columns = [KEYWORD, *map(re.escape, first[b"BOUNDS"][1:2])]
    in_rows = re.search(rb" (?:%s) *(?:\n|\Z)" % b"|".join([KEYWORD, *of_rows]), parts[b"ROWS"])
    return bool(in_rows or re.search(rb"\n ++(?:%s) " % b"|".join(of_columns), parts[b"COLUMNS"]))


def bounded_above(text: bytes) -> set[bytes]:
    """Return the columns whose upper bound is given, in a text that `respell_mps` returned."""
    bounds = text[text.rfind(b"\nBOUNDS") :]
    return set(re.findall(rb"\n ++(?:UP|UI|BV|FX|PL|FR) ++\S++ ++(\S++)", bounds))


def respell_mps(original: bytes) -> tuple[bytes, set[str]]:
    """Return the text for HiGHS, and the constructs that show in the file's spelling."""
    original = b"\n" + original
    text, comments = re.subn(rb"\$(?<=[ \t]\$)[ \t].*", b"", re.sub(rb"\n\*.*", b"", original))
    tidy = re.sub(rb"\n *+(?=\n)", b"", text.replace(b"\t", b" "))
    sections, found = list(_sections(tidy)), {UNUSUAL} if comments else set[str]()
    if tidy != text:
        found.add("free_layout")
    keywords = [keyword for keyword, _, _ in sections]
    if unknown := [keyword.decode() for keyword in keywords if keyword not in _SECTIONS]:
        raise Unsupported("unknown_sections", f"corras doesn't read its section {unknown[0]}")
    parts = {b"ROWS": b"", b"COLUMNS": b""} | {keyword: lines for keyword, _, lines in sections}
    result = [_head(original, sections, found)]
    is_regular = all(b"\n" + keyword in text for keyword in keywords)
    if not is_regular or not re.match(_PLAIN_ORDER, b" ".join([*keywords, b""])):
        found.add(UNUSUAL)
    if len(re.findall(rb"\n\s+N\s", parts[b"ROWS"])) > 1:
        found.add("free_rows")
    if any(re.search(_UNALIGNED, parts.get(keyword, b"")) for keyword in (b"COLUMNS", *_SETS)):
        found.add("free_layout")
    is_plain = all(_is_plain(keyword, parts.get(keyword, b"")) for keyword in _PLAIN_LINES)
    if is_plain and not _has_keyword_names(parts):
        kept = (section for section in sections if section[0] not in _HEAD)
        result += (b"\n%s%s%s" % section for section in kept)
        return b"".join([*result, b"\nENDATA\n"]), found
    named = [(k, line) for k in (b"ROWS", b"COLUMNS") for line in parts[k].split(b"\n")]
    fixed = not all(_fits(keyword, line.split()) for keyword, line in named if line.strip())
    columns, noted = set[bytes](), {"spaces_in_names"} if fixed else set[str]()
    for keyword, rest, lines in sections:
        if keyword in _SPECIAL:
            result.append(b"\n%s%s%s" % (keyword, rest, lines))
        elif keyword not in _HEAD:
            result += [b"\n", keyword, rest, *_respelled(keyword, lines, fixed, columns, noted)]
    found |= noted or {UNUSUAL}
    return b"".join([*result, b"\nENDATA\n"]), found
