"""This module finds the constructs of an LP file, and respells it so that HiGHS reads it right."""

import re

from corras_cli.features.base import Unsupported
from corras_cli.features.parsers.spelling import NUMBER, UNUSUAL, escaped

SECTION = (
    rb"(?i:m(?:in|ax)(?:imi[sz]e|imum)?|s\.?t\.?|end|sos|bounds?|bin(?:ary|aries)?|gen(?:erals?)?"
    rb"|int(?:egers?)?|semis?)"
)
KEYWORD = rb"(?i:(?:inf|nan).*|subject|such|to|free|%s)" % SECTION
"""Some solver takes a variable or a row of such a name for something else."""
_WORDS = {
    b"LABEL": rb"(?:NAME *+:\s++)?+",
    b"SUM": rb"[-+]?+ *+TERM(?:\s++[-+] *+TERM)*+",
    b"TERM": rb"(?:NUMBER\s++)?+NAME",
    b"BOUND": rb"(?:NAME ++(?:(?i:free)|[<>]?= ++VALUE)|VALUE ++<= ++NAME(?: ++<= ++VALUE)?+)",
    b"NAME": rb"(?:(?!(?i:subject|st|s\.t\.)\s)[A-Za-z_][\w.,(){}#$@!']*+)",
    b"VALUE": rb"(?:[-+]?+(?:NUMBER|(?i:inf)\b))",
    b"NUMBER": NUMBER,
    b"KEYWORD": KEYWORD,
}
"""Each of these words stands for its pattern, in `_PLAIN` and in the words above it."""
_PLAIN = (
    # The objective, as in `min obj: 2 x + y + [ x^2 ] / 2 + 5`.
    rb"\s*(?<![ \t])(?i:m(?:in|ax)(?:imize)?)\s+LABEL(?P<objective>SUM)"
    rb"(?P<quadratic>\s+\+\s*\[[^]]*+\]\s*/\s*2)?(?P<constant>\s+[-+] *NUMBER)?"
    # The rows, as in `c1: x - y <= 4`, and the bounds, as in `x free` or `0 <= y <= 9`.
    rb"\s*\n(?i:subject to|st|s\.t\.)(?:\s++LABELSUM\s++[<>]?= *+[-+]?+NUMBER *+(?=\n))++"
    rb"(?:\s*\n(?i:bounds)(?:\s++BOUND *+(?=\n))*+)?"
    # The sections that list the variables of each type, and the end.
    rb"(?:\s*\n(?i:generals?|integers?|binary|binaries|semi-continuous|(?P<short>bin|gen|semi))"
    rb" *+(?=\n)(?:\s++(?!KEYWORD[\s-])NAME)*+)*\s*\n(?i:end)\s*"
)
for _word, _pattern in _WORDS.items():
    _PLAIN = _PLAIN.replace(_word, _pattern)

_GUROBI = (
    rb"(?i)\n[ \t]*+(general +constr\w*|gen(?:eral)? *constrs?|pwlobj|m\w+ +multi-objectives)\s"
)
"""This finds a section that only Gurobi reads."""
_RANGE = rb"\n((?:[^\n:<>]*+:)?+)[ \t]*+([-+]?+%s)\s*+(<=|>=)([^<>=:]++)(?=\3)" % NUMBER
"""This fits `c: 1 <= x` in `c: 1 <= x <= 2`. Its groups are label, value, sign and terms."""
_BINARIES = rb"(?is)\n\s*bin(?:ary|aries)?(?=\s)(.*?)\n\s*(?:gen|int|semi|sos|bound|end)[\w-]*\s*\n"


def _two_rows(row: re.Match[bytes]) -> bytes:
    """Turn the start of `c: 1 <= x <= 2` into that of `x >= 1` and `c: x <= 2`."""
    label, value, sign, terms = row.groups()
    return b"\n %s %s %s\n%s %s" % (terms, b">=" if sign == b"<=" else b"<=", value, label, terms)


def respell_lp(original: bytes) -> tuple[bytes, set[str]]:
    """Return the text for HiGHS, and the constructs that had to be respelled."""
    text = re.sub(rb"\\.*", b"", b"\n" + original)
    found = {"trailing_comments"} if re.search(rb"\n[ \t]*+[^\s\\].*\\", original) else set[str]()
    if section := re.search(_GUROBI, text):
        raise Unsupported("unknown_sections", f"corras doesn't read its {section[1].decode()}")
    # x[1,2] is a name, since the brackets around quadratic terms hold a ^ or a *.
    before = escaped(text, rb"\[(?<![\s+-]\[)[^\s\[\]^*]*+\]")
    if before != text:
        found.add("brackets_in_names")
    text = before
    if not text.isascii():
        text = escaped(text, rb"[\x80-\xff]+")
    rows, *rest = re.split(rb"(?i)(\n[ \t]*+bounds?\s)", text, maxsplit=1)
    text = b"".join([re.sub(_RANGE, _two_rows, rows), *rest])
    if text != before or re.search(rb"(?i)\n\s*+(?:lazy +constraints|user +cuts)\s", text):
        found.add(UNUSUAL)
    return text, found


def lp_constructs(text: bytes) -> set[str]:
    """Return the constructs of a text whose special constraints have been set aside."""
    if not (plain := re.fullmatch(_PLAIN, text.replace(b"\t", b" "))):
        return {UNUSUAL}
    names = re.findall(rb"(?<![\d.])" + _WORDS[b"NAME"], plain["objective"])
    tests = {
        "repeated_terms": len(set(names)) < len(names),
        "lp_constant": plain["constant"],
        "spaced_powers": b"^ " in (plain["quadratic"] or b""),
        "short_keywords": plain["short"],
        "infinite_numbers": re.search(rb"<= +(?i:inf)", text),
    }
    return {construct for construct, is_there in tests.items() if is_there}


def binaries(text: bytes) -> set[bytes]:
    return {name for names in re.findall(_BINARIES, text) for name in names.split()}
