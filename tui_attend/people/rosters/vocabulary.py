"""Looks up headings and cells in vocabulary.toml, which lists the words of class lists in many languages."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate

from tui_attend.text import folded

UNKNOWN, DIGITS = "unknown", "digits"
_IN_TEXT = (
    *("opt_out", "refused", "not", "consent", "allowed", "privacy", "face", "picture", "matter"),
    *("date", "reference", "ordinary", "filler", "other", "secret"),
)
"""The kinds of word that are looked for within a text. A word of several kinds counts as the first."""
_LONGEST_TEXT = 500
# A word of this many letters is known as the first half of a compound, at the start of any word, and inside any word.
_IN_COMPOUND, _AT_START, _INSIDE = 4, 5, 7
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Korean, Japanese, Chinese
_PLAIN_LETTERS = str.maketrans({"ı": "i", "đ": "d", "ł": "l", "ø": "o", "#": "no", "°": "o", "ى": "ي", "ـ": ""})


@lru_cache(4096)
def key(text: str) -> str:
    """The text without case, accents, spaces or punctuation."""
    return "".join(_words(text))


def kinds_of(text: str) -> frozenset[str]:
    """The names of the vocabulary lists that hold this whole text."""
    return kinds_of_key(key(text))


def kinds_of_key(word: str) -> frozenset[str]:
    return _vocabulary().get(word, frozenset())


@lru_cache(4096)
def kinds_in(text: str) -> tuple[str, ...]:
    """The kind of each word or phrase in the text, in order. What is in no list is UNKNOWN or DIGITS."""
    words = _words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)", " ", text[:_LONGEST_TEXT]))
    letters, edges = "".join(words), {0, *accumulate(map(len, words))}
    kinds: list[str] = []
    at = known_to = 0
    while at < len(letters):
        if end := _phrase_end(letters, at, edges, follows_phrase=at == known_to):
            kinds.append(next(kind for kind in _IN_TEXT if kind in kinds_of_key(letters[at:end])))
            is_plural = end not in edges and letters[end] == "s"
            at = known_to = end + is_plural
        else:
            if at in edges or at == known_to:
                kinds.append(DIGITS if letters[at].isdigit() else UNKNOWN)
            at += 1
    return tuple(kinds)


def _phrase_end(letters: str, start: int, edges: set[int], *, follows_phrase: bool) -> int:
    """Where the longest listed phrase from `start` ends, or 0. `edges` are the places between words."""
    phrases, beginnings = _phrases()
    best, end = 0, start + 1
    while end <= len(letters) and (phrase := letters[start:end]) in beginnings:
        if phrase in phrases:
            ends_word = end in edges or (len(phrase) > 2 and letters[end] == "s" and end + 1 in edges)
            word_end = min(edge for edge in edges if edge > start)
            is_compound = len(phrase) >= _IN_COMPOUND and letters[end:word_end] in phrases
            is_part = (
                end <= word_end
                and (start in edges or (follows_phrase and len(phrase) >= _IN_COMPOUND) or len(phrase) >= _INSIDE)
                and (ends_word or is_compound or len(phrase) >= _AT_START)
            )
            if (start in edges and ends_word) or is_part or _UNSPACED.match(phrase):
                best = end
        end += 1
    return best


def _words(text: str) -> list[str]:
    plain = folded(text[:_LONGEST_TEXT]).lower().translate(_PLAIN_LETTERS)
    # Indian scripts write vowels as marks, which `\w` leaves out.
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in plain).split()


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    kinds = defaultdict(set)
    for language in tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8")).values():
        for kind, words in language.items():
            for word in words.split(","):
                kinds[key(word)].add(kind)
    return {word: frozenset(found) for word, found in kinds.items()}


@cache
def _phrases() -> tuple[set[str], set[str]]:
    """The phrases that are searched for within a text, and all their prefixes."""
    phrases = {word for word, kinds in _vocabulary().items() if not kinds.isdisjoint(_IN_TEXT)}
    return phrases, {phrase[:length] for phrase in phrases for length in range(1, len(phrase) + 1)}
