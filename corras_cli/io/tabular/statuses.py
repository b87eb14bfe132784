"""The words that people use for how a run ended, and for its answer."""

import re
from functools import lru_cache

from corras_cli.scenario import Status

# The patterns apply to `words_of` a cell.
_FAILURES = (
    (Status.WRONG, r"^(wrong|incorrect|unsound)\b"),
    (Status.MEMOUT, r"mem(ory)? ?(out|limit)|memory\b|out of mem|\b(oom|mo|m/o|mle)\b"),
    (
        Status.TIMEOUT,
        r"timed? ?outs?\b|time ?limit|out of time|^(to|t/o|t\.o\.?|tle|dnf)$|^>=? ?\d",
    ),
    (
        Status.CRASH,
        r"(error|exception|crash|fail(ure)?|abort)(s|es|ed)?\b|killed\b|seg(mentation )?fault"
        r"|^(err|segv|sig(nal|segv|kill|abrt|term|int|xcpu|bus|fpe|ill))\b",
    ),
    (Status.NOT_APPLICABLE, r"^not applicable$|^unsupported$"),
    (
        Status.OTHER,
        r"\bunknown\b|^(other|unsolved|not solved|indet\w*|gave ?up|interrupted)\b|\bincomplete\b",
    ),
)
_DENIED = re.compile(
    r"\b(no|not|non|without|zero|0) ?(error|exception|crash|fail(ure)?|timed? ?out)(s|es|ed)?\b"
    r"|\b(error|crash) free\b"
)
_QUALIFIED = re.compile(r"\b(within|before|under|below|despite)\b|\bin memory|[:=] ?(0|no|false)")
"""This fits words such as `solved before timeout` and `errors: 0`, which may be no failure."""
_OPTIMAL = r"(integer )?optim(al|um)( solution)?( found)?"
_FEASIBLE = r"satisfied|feasible|sub ?optimal"
_SATISFIABLE = r"(s )?sat(isfiable)?( verified)?"
_ANSWERS = (
    (True, f"{_SATISFIABLE}|{_OPTIMAL}|{_FEASIBLE}|all solutions"),
    (False, r"(s )?unsat(isfiable)?( verified)?|infeasible|false ?\(.*\)"),
)
_SOLVED = re.compile(
    r"ok|completed?|solved|success(ful)?|succeeded|done|finished|true|correct( unconfirmed)?"
    r"|pass(ed)?|unbounded"
)
_TRUTH = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0"), False),
}


@lru_cache(4096)
def words_of(text: str) -> str:
    """Spell text in lower case, with spaces between the words of `OutOfMemory` and `NO_ERROR`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text)
    return re.sub(r"[\s_-]+", " ", spaced).strip().casefold()


def truth_of(word: str) -> bool | None:
    return _TRUTH.get(word.casefold())


def answer_of(word: str) -> bool | None:
    """Return True if the word says that the instance has a solution, and False if it has none."""
    words = words_of(word)
    return next((answer for answer, pattern in _ANSWERS if re.fullmatch(pattern, words)), None)


def is_optimal(word: str) -> bool:
    return bool(re.fullmatch(_OPTIMAL, words_of(word)))


def is_feasible(word: str) -> bool:
    """Tell whether the word claims a solution, and no proof that it is the best."""
    return bool(re.fullmatch(_FEASIBLE, words_of(word)))


def failure_of(word: str) -> Status | None:
    return status if (status := status_of(word)) != Status.OK else None


@lru_cache(4096)
def status_of(word: str) -> Status | None:
    """Return the status that a word stands for, or None if the word is unknown."""
    if word.replace(".", "").isdigit():
        # Most cells are times, on which trying each pattern is wasted.
        return None
    words, denials = _DENIED.subn("", words_of(word))
    if denials and not (words := words.strip(" ,;:().")):
        return Status.OK
    if _SOLVED.fullmatch(words) or answer_of(words) is not None:
        return Status.OK
    if _QUALIFIED.search(words):
        return None
    return next((status for status, pattern in _FAILURES if re.search(pattern, words)), None)
