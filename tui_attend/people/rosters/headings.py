"""What schools and their systems call each column. Spaces, punctuation, accents and case do not matter."""

import re
from enum import Enum, auto

from tui_attend.text import folded


class Role(Enum):
    SCHOOL_ID = auto()
    ID = auto()
    USERNAME = auto()
    EMAIL = auto()
    NAME = auto()
    FIRST = auto()
    MIDDLE = auto()
    LAST = auto()
    CONSENT = auto()
    CONSENT_DATE = auto()
    CONSENT_REFERENCE = auto()
    OPT_OUT = auto()
    POSITION = auto()
    STANDING = auto()
    COUNTER = auto()
    SECRET = auto()
    OTHER = auto()
    """Known to be neither the student's name nor their ID."""


IDENTIFIERS = (Role.SCHOOL_ID, Role.ID, Role.USERNAME, Role.EMAIL)
"""The best first."""

_WHO = "(student|pupil|learner|child|participant)s?"
_FACE = "(?:(parent(al)?|guardian|biometrics?|face|facial|recognition|camera)+)"
"""Consent to anything else, such as photographs or trips, is not consent to this."""
_PATTERNS = {
    Role.SCHOOL_ID: f"({_WHO}|school|admission|adm|roll|registration|reg|enroll?ment|matric|matriculation|candidate)"
    "(id|no|nr|num|number|code|idnumber)|sis(user)?id|id(no|number|nummer)|identifier|upn|matrikel(nummer|nr)"
    "|matric[ou]la|matricule|numerod(identification|eid|etudiant)|numeroetudiant|(student|leerling)(en)?nummer"
    "|numerid|codiceidentificativo|numerodeidentificacao|индивидуальныиномер|学号",
    Role.ID: "(user|person)?id",
    Role.USERNAME: "username|(sis)?login(id)?|netid|anmeldename|benutzername|nomdutilisateur|nombredeusuario|логин",
    Role.EMAIL: f"({_WHO})?e?mail(address|adresse|adres)?|(adressede)?courriel|(direccionde)?correo(electronico)?"
    "|enderecodeemail|indirizzoemail|epost(adress|aadresi)?|адресэлектроннои?почты",
    Role.NAME: f"({_WHO})?(full|complete|display)?names?|{_WHO}|nameof(the)?{_WHO}|(last|sur)(name)?first(name)?"
    "|first(name)?(and)?(last|sur)(name)?|vollstandigername|nomcomplet|nombrecompleto|nomecompleto|naam|namn|schuler"
    "|eleve|alumno|estudiante|aluno|фио|姓名|氏名",
    Role.FIRST: f"({_WHO}|legal)?(first|given|fore|christian)names?|first|fname|vorname|prenom|nombres?|nome|voornaam"
    "|ad|fornamn|fornavn|imie|имя|名",
    Role.MIDDLE: "middlenames?|отчество",
    Role.LAST: f"({_WHO}|legal)?(last|family|sur)names?|last|lname|nachname|familienname|nom(defamille)?|apellidos?"
    "|soyad|cognome|sobrenome|apelido|achternaam|efternamn|et[t]?ernavn|nazwisko|фамилия|姓",
    Role.CONSENT: f"{_FACE}?consent(ed|given|status|received|yn|yesno)?((to|for)?{_FACE})?|einwilligung"
    "|consentement|consentimiento",
    Role.CONSENT_DATE: f"{_FACE}?consent(ed)?(date|on)|dateofconsent",
    Role.CONSENT_REFERENCE: f"{_FACE}?consent(ref|reference|form)",
    Role.OPT_OUT: f"{_FACE}?opt(ed)?out((of)?{_FACE})?",
    Role.POSITION: "roles?|rollen?",
    Role.STANDING: "(enroll?ment)?status",
    Role.COUNTER: "no|nr|n|sno|srno|slno|serial(no)?|row|lfdnr",
    Role.SECRET: ".*(password|passwort|motdepasse|contrasena).*",
    Role.OTHER: ".*(parent|guardian|mother|father|teacher|tutor|contact|phone|mobile|birth|consent).*"
    "|dob|sections?|class|groups?|form|year|grade|gender|sex|notes?|remarks?|comments?",
}


def key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", folded(heading[:80]).replace("#", "no"))


def role_of(heading: str) -> Role | None:
    """A remark in brackets, as in “Name (as on passport)”, is passed over."""
    words = key(re.sub(r"\(.*\)", "", heading[:80]))
    return next((role for role, pattern in _PATTERNS.items() if re.fullmatch(pattern, words)), None)


def is_roll_number(heading: str) -> bool:
    """Whether it heads a roll, seat, serial or list number."""
    words = "(class)?(roll|seat|desk|serial|list|register)(no|nr|num|number)?|class(no|number)"
    return role_of(heading) is Role.COUNTER or bool(re.fullmatch(words, key(heading)))
