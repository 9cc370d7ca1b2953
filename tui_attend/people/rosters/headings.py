"""What a column is for, going by its heading."""

import re
from enum import Enum
from functools import lru_cache

from tui_attend.people.rosters.vocabulary import DIGITS, UNKNOWN, key, kinds_in, kinds_of, kinds_of_key


class Role(Enum):
    """Up to DEPARTED, a value names a list in vocabulary.toml. A heading that is in several counts as the first."""

    SCHOOL_ID = "school_id"
    ROLL = "roll"
    ID = "id"
    USERNAME = "username"
    EMAIL = "email"
    NAME = "name"
    FIRST = "first"
    MIDDLE = "middle"
    LAST = "last"
    SECOND_LAST = "second_last"
    COUNTER = "counter"
    CLASS = "class"
    GROUP = "group"
    POSITION = "role"
    STANDING = "status"
    ACTIVE = "active"
    DEPARTED = "departed"
    CONSENT = "consent column"
    CONSENT_DATE = "consent date"
    CONSENT_REFERENCE = "consent reference"
    OPT_OUT = "opt-out column"
    SECRET = "secret column"
    IGNORED = "ignored column"
    """On the admin's word."""
    OTHER = "other column"
    """Known to be neither the student's name nor their ID."""


IDENTIFIERS = (Role.SCHOOL_ID, Role.ROLL, Role.ID, Role.USERNAME, Role.EMAIL)
"""The best first."""
TAGS = {Role.CONSENT: "[face consent]", Role.OPT_OUT: "[face opt-out]", Role.IGNORED: "[ignored]"}
"""At the end of a heading, each settles what the column is. This is how an answer stays with a file."""
ABOUT_CONSENT = frozenset({"consent", "allowed", "opt_out", "refused", "privacy", "face"})
_LONGEST_HEADING = 80
_MOST_UNKNOWN_WORDS = 1
"""With more of them, a heading that names something else, as "Bus pass" does, may be about faces as well."""
_YEAR_OR_COPY = re.compile(r"\b20\d\d([-/](20)?\d\d)?\b|\(\d+\)$")


@lru_cache(4096)
def role_of(heading: str) -> Role | None:
    if tagged := next((role for role, tag in TAGS.items() if heading.casefold().endswith(tag)), None):
        return tagged
    # Passed over: a remark, as in "Name (as on passport)", and a count, as in "28 pupils".
    plain = re.sub(r"[(（].*[)）]", "", heading[:_LONGEST_HEADING])
    count = re.match(r"\d+ (.+)", plain)
    if role := Role.NAME if count and "student" in kinds_of(count[1]) else _listed_role(plain):
        return role
    kinds = set(kinds_in(heading))
    if "secret" in kinds:
        return Role.SECRET
    is_other = kinds == {DIGITS} or kinds & {*ABOUT_CONSENT, "matter", "picture", "ordinary", "other", "date"}
    return _consent_role(heading) or (Role.OTHER if is_other else None)


def may_be_about_consent(heading: str) -> bool:
    return not ABOUT_CONSENT.isdisjoint(kinds_in(heading)) and not is_about_something_else(heading)


def is_about_something_else(heading: str) -> bool:
    """Whether a yes or a no under this heading plainly says nothing of face recognition."""
    kinds = kinds_in(heading)
    found = set(kinds)
    if "face" in found or kinds.count(UNKNOWN) > _MOST_UNKNOWN_WORDS:
        return False
    if "picture" in found:  # "Do not photograph" and "Attendance by photo" may well mean the camera at the door
        return found.isdisjoint({"opt_out", "refused", "not", UNKNOWN})
    if "matter" in found:
        return not ("not" in found and found & ABOUT_CONSENT)
    is_a_day = found == {DIGITS}
    return is_a_day or ("ordinary" in found and found.isdisjoint(ABOUT_CONSENT) and not {"not", UNKNOWN} <= found)


def _listed_role(heading: str) -> Role | None:
    """Look a heading up in the vocabulary, also in two parts, as "Student name" and "Nome do aluno" are."""
    word = key(heading)
    if role := _role_among(kinds_of_key(word)):
        return role
    for cut in range(1, len(word)):
        if not (left := kinds_of_key(word[:cut])):
            continue
        for resume in range(cut, len(word)):
            if resume > cut and not ("filler" in kinds_of_key(word[cut:resume]) or word[cut:resume] in ("s", "ofthe")):
                continue
            right = kinds_of_key(word[resume:])
            for whose, what in ((left, right), (right, left)):
                if whose & {"student", "school"} and what & {"number", "id", "counter"}:
                    return Role.SCHOOL_ID
                if "student" in whose and "student" not in what and (role := _role_among(what)):
                    return role
    return None


def _role_among(kinds: frozenset[str]) -> Role | None:
    listed = next((role for role in Role if role.value in kinds), None)
    return listed or (Role.LAST if "last_first" in kinds else Role.NAME if "student" in kinds else None)


def _consent_role(heading: str) -> Role | None:
    """Find a consent column's role, if every word is known and unambiguous. Any other heading is asked about."""
    kinds = kinds_in(_YEAR_OR_COPY.sub("", heading))
    found = set(kinds)
    if not found <= {*ABOUT_CONSENT, "date", "reference", "filler"} - {"privacy"}:
        return None
    agreeing = kinds.count("consent") + kinds.count("allowed")
    if refusing := kinds.count("opt_out") + kinds.count("refused"):
        # "Consent withdrawn" is a refusal. "Consent/refusal", "Opt in or out" and "Objection withdrawn" may not be.
        is_one_sided = refusing == 1 and agreeing <= ("refused" in found) and not (agreeing and "/" in heading)
        return (
            Role.OPT_OUT
            if is_one_sided and "reference" not in found and found & {"opt_out", "consent", "face"}
            else None
        )
    if "consent" not in found and not (agreeing and "face" in found):
        return None
    return Role.CONSENT_DATE if "date" in found else Role.CONSENT_REFERENCE if "reference" in found else Role.CONSENT
