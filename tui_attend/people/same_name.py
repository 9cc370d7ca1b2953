"""Whether two names are plainly one person's. Anything less is for the admin to say."""

import re
import unicodedata

from tui_attend.text import folded

# Letters that stand for one sound. A word's last letter is otherwise kept: it tells Maria from Mario.
_ALIKE = [
    (re.compile(pattern), sound)
    for pattern, sound in {
        "ph": "f",
        "v": "f",
        "(?<=.)h": "",
        "[cq]": "k",
        "z": "s",
        "[yı]": "i",
        "ł": "l",
        "đ": "d",
        "æ": "a",
        "[øœ]": "o",
        "(?<=[aou])e(?=.)": "",  # Mueller, Müller
        r"(.)\1+": r"\1",
    }.items()
]
_VOWELS = frozenset("aeiou")
_SHORTEST_WITH_A_TYPO = 6
"""Letters. Shorter names that differ by one are as often two people's: Ravi and Rani, Patel and Patil."""


def name_words(name: str) -> list[str]:
    """Split a name into words without case, accents or punctuation. Indic vowel signs stay in their words."""
    text = re.sub("['’]", "", folded(name))
    if text.isascii():
        return re.findall("[a-z0-9]+", text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def name_key(name: str) -> tuple[str, ...]:
    """A key for comparing names, which is equal for “Muñoz, José”, “jose_munoz” and “José Muñoz”."""
    return tuple(sorted(name_words(name)))


def plainly_one_name(name: str, other: str) -> bool:
    """Whether two names differ only by a spelling, an accent or a middle name. A shared surname is no evidence."""
    if name == other:
        return True
    short, long = sorted((name_words(name), name_words(other)), key=len)
    if not short:
        return False
    if sorted(short) == sorted(long) or "".join(short) == "".join(long):
        return True
    if len(short) > 1 and (short[0], short[-1]) == (long[0], long[-1]) and _middle_names_fit(short[1:-1], long[1:-1]):
        return True
    if len(short) != len(long):
        return False
    pairs = enumerate(zip(short, long, strict=True))
    changed = [(one, two, place == 0) for place, (one, two) in pairs if not _sound_alike(one, two)]
    return not changed or (len(changed) == 1 and _is_typo(*changed[0]))


def _middle_names_fit(few: list[str], many: list[str]) -> bool:
    """Whether each of `few` is among `many` in the same order, in full or as an initial."""
    rest = iter(many)
    return all(
        any(word == other or (word.isalpha() and (word == other[0] or other == word[0])) for other in rest)
        for word in few
    )


def _sound_alike(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    if short == long or not (short.isalpha() and long.isalpha()) or len(short) < 3 or len(long) < 4:
        return short == long
    return _sound(short) == _sound(long) or (long == f"{short}e" and short[-1] == short[-2])  # Ann, Anne


def _is_typo(word: str, other: str, is_first_name: bool) -> bool:
    short, long = sorted((word, other), key=len)
    if not (short.isalpha() and long.isalpha()):
        return False
    at = next((i for i, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(short) == len(long) > 4 and at and short[at:] == long[at : at + 2][::-1] + long[at + 2 :]:
        return True  # two letters typed in the wrong order
    if len(long) < _SHORTEST_WITH_A_TYPO or not 0 < at < len(long) - 1:
        return False
    if len(short) < len(long):
        return short == long[:at] + long[at + 1 :]
    # Brothers and sisters are given names that differ by a consonant: Jayden and Jaylen.
    return short[at + 1 :] == long[at + 1 :] and (not is_first_name or {short[at], long[at]} <= _VOWELS)


def _sound(word: str) -> str:
    for pattern, sound in _ALIKE:
        word = pattern.sub(sound, word)
    return word
