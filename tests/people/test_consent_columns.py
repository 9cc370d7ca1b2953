import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.people.test_roster_reading import zipped
from tests.support import invoke
from tui_attend.errors import AttendError
from tui_attend.people.rosters.choices import Ambiguous, Choices
from tui_attend.people.rosters.reading import read_roster

ASKED = "asked"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("rosters") / "export.csv"


def write(file, columns):
    """Ann has the values, and Bob has none."""
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([["ID", "Name", *columns], ["1", "Ann", *columns.values()], ["2", "Bob"]])
    return file


def verdict(file, columns, **choices):
    try:
        ann, bob = read_roster(write(file, columns), Choices(**choices)).entries
    except Ambiguous:
        return ASKED
    assert bob.consent is None
    return ann.consent and ann.consent.given


REFUSALS = [
    *((heading, "No") for heading in ("Biometric permission", "Facial recognition allowed", "Opt in", "FaceConsent")),
    *((heading, "Yes") for heading in ("Consent (withdrawn)", "Student opt out", "Face ID opt out", "Objection")),
    *(("Opt out", value) for value in ("x", "✗", "✓", "refused", "1", "TRUE")),
    *(("Consent (biometric)", value) for value in ("N", "0", "❌", "Not given", "no consent", "Opted out")),
    ("Opt-out date", "2020-09-14"),
    ("Opt-out date", "03/04/2020"),
    ("Consent date", "refused"),
    ("Consent 2026/27 (Y/N)", "n"),
    ("Widerspruch Gesichtserkennung", "ja"),
    ("Autorización reconocimiento facial", "No"),
    ("Consentement (reconnaissance faciale)", "Non"),
    ("Согласие на биометрию", "нет"),
    ("是否同意人脸识别", "否"),
    ("顔認証への同意", "いいえ"),
    ("अभिभावक की सहमति", "नहीं"),
    ("موافقة ولي الأمر", "لا"),
    ("Veli rızası", "HAYIR"),
]
DOUBTS = [
    *((heading, "Yes") for heading in ("Do not scan", "No consent", "Consent not given", "Unconsented", "Withdrawn")),
    *((heading, "Yes") for heading in ("Consent given/refused", "Opt in or out", "Objection withdrawn", "Biometrics")),
    *((heading, "No") for heading in ("Permission", "Consent form", "Parent response", "GDPR", "Status", "FR", "")),
    *(("Flag", value) for value in ("x", "✓", "0", "N", "refused", "nein", "否", "FALSE")),
    ("Consent (1 = no)", "1"),
    ("Do not photograph", "x"),
    ("Photo matching", "No"),
    ("Opted out via email", "Yes"),
    ("Photos and face recognition consent", "No"),
    ("Happy with the new system this year?", "No"),
    ("Active (face recognition)", "No"),
    ("Notes", "Mum objects to the cameras"),
    ("Medical notes", "asthma; no face scans"),
    ("Status", "opted out"),
    ("Face recognition", "ask the head"),
    ("Consent", "x"),
    ("Consent", "👎"),
    ("Opt out", "No, refused"),
]
ORDINARY = [
    *((heading, "No") for heading in ("Paid", "Bus", "SEN", "Free school meals", "Bus pass", "Week 3", "04/01")),
    *((heading, "Yes") for heading in ("Consent (trips)", "Photo consent", "Medical consent", "Newsletter opt out")),
    *(("Ethnicity", "Refused"), ("Not paid", "x"), ("Country", "NO")),
    *(("Gender", "F"), ("Year", "1"), ("Group", "N"), ("Fees", "declined"), ("Trip consent", "refused")),
    *(("Notes", "sits by the door"), ("Mother", "Cara Stone"), ("Biometric ID", "20417"), ("Permission", "")),
    *(("Fotoeinwilligung", "ja"), ("Pagado", "No"), ("是否住校", "否"), ("Quiz 1 (5501)", "0"), ("Opt out", "No")),
]


@pytest.mark.parametrize(
    ("heading", "value", "expected"),
    [*((*c, False) for c in REFUSALS), *((*c, ASKED) for c in DOUBTS), *((*c, None) for c in ORDINARY)],
)
def test_a_column_is_understood_asked_about_or_plainly_something_else(file, heading, value, expected):
    assert verdict(file, {heading: value}) is expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Consent (trips)": "Yes", "Consent (biometric)": "No"}, False),
        ({"Consent (trips)": "No", "Consent (biometric)": "Yes"}, True),
        ({"Parental consent": "Yes", "Face recognition consent": "No"}, False),
        ({"Parental consent": "Yes", "Face recognition consent": ""}, None),
        ({"Photo consent": "Yes", "Consent date": "2020-09-14"}, None),
        ({"Consent": "", "Consent date": "2020-09-14"}, None),
        ({"Consent": "Yes", "Consent type": "Trips"}, ASKED),
    ],
)
def test_several_columns(file, columns, expected):
    assert verdict(file, columns) is expected


@settings(max_examples=80)
@given(st.sampled_from(REFUSALS), st.lists(st.sampled_from([*DOUBTS, *ORDINARY, ("Consent", "Yes")])), st.randoms())
def test_a_refusal_survives_whatever_stands_beside_it(file, refusal, others, random):
    columns = list((dict(others) | dict([refusal])).items())
    random.shuffle(columns)
    try:
        entries = read_roster(write(file, dict(columns)), Choices()).entries
    except Ambiguous as question:
        entries = question.entries
    assert [entry.name for entry in entries if entry.refuses] == ["Ann"]


def test_several_questions_are_answered_in_turn_and_the_answers_stay_in_the_headings(file):
    write(file, {"FR": "Yes", "Do not scan": "x", "Choir": "No"})
    choices = Choices()
    for pick, left in enumerate((["FR", "Do not scan", "Choir"], ["Do not scan", "Choir"], ["Choir"])):
        with pytest.raises(Ambiguous) as asked:
            read_roster(file, choices)
        assert asked.value.candidates == left
        choices = choices.with_answer(asked.value.answers[pick])
    ann = read_roster(file, choices).entries[0]
    assert list(ann.extras) == ["FR [face consent]", "Do not scan [face opt-out]", "Choir [ignored]"]
    assert (ann.consent.given, verdict(file, ann.extras)) == (False, False)
    assert verdict(file, ann.extras | {"Do not scan [face opt-out]": ""}) is True


def test_a_script_is_told_the_options_and_the_columns(workspace, file):
    words = ["roster", "import", write(file, {"FR": "No", "Choir": "No", "Year": "9"}), "--class", "lab"]
    with pytest.raises(AttendError, match=r"--consent-column “FR”.*--opt-out-column.*--ignore-column.*“Choir”"):
        invoke(workspace, *words)
    with pytest.raises(AttendError, match="no column “RF”"):
        invoke(workspace, *words, "--consent-column", "RF")
    invoke(workspace, *words, "--consent-column", "fr", "--ignore-column", "4")
    assert [row["given"] for row in invoke(workspace, "consent", "list", "--json")] == [False, None]
    assert read_roster(file, Choices(consent_column=("FR",), ignore_column=("Choir",))).column_notes == [
        "Columns used: “ID” for ID; “Name” for name; “FR” for consent.",
        "Columns ignored: “Choir”, “Year”.",
    ]


def test_a_refusal_on_a_row_that_is_left_out_is_passed_on(file):
    file.write_text("ID,Name,Status,Consent\n1,Ann,Left,No\n2,Bob,Active,Yes")
    assert [entry.name for entry in read_roster(file, Choices()).other_refusals] == ["Ann"]


def test_oneroster_users_own_columns(file):
    def read(heading, **choices):
        users = f"sourcedId,enabledUser,givenName,familyName,{heading}\na,true,Ann,Lee,false"
        file.write_bytes(zipped({"users.csv": users, "enrollments.csv": "userSourcedId,role\na,student"}))
        return read_roster(file, Choices(**choices)).entries[0]

    assert read("metadata.biometricConsent").refuses
    with pytest.raises(Ambiguous, match="ext_flag"):
        read("ext_flag")
    assert read("ext_flag", consent_column=("ext_flag",)).refuses


def consents(workspace):
    return [row["given"] for row in invoke(workspace, "consent", "list", "--json")]


@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_an_answer_stays_with_the_classs_own_file(workspace, file, from_elsewhere):
    own = workspace.rosters / "lab.csv"
    for path in (own, file):
        path.write_text("id,name,Opt out,FR,Choir\n1,Ann,x,,No\n2,Bob,,No,Yes\n3,Cy,,Yes,")
    with pytest.raises(AttendError, match="--consent-column “FR”"):
        invoke(workspace, "roster", "show", "lab")
    with workspace.register() as register:
        assert not register.consents()["1"].given
    answers = ("--consent-column", "FR", "--ignore-column", "Choir")
    invoke(workspace, "roster", "import", file if from_elsewhere else own, "--class", "lab", *answers)
    assert consents(workspace) == [False, False, True]
    own.write_text(f"{own.read_text()}4,Di,,No,No\n")
    assert consents(workspace) == [False, False, True, False]


def test_a_file_with_an_open_question_is_not_replaced(workspace, file):
    write(workspace.rosters / "lab.csv", {"FR": "No"})
    with pytest.raises(AttendError, match=r"lab\.csv: Is “FR”"):
        invoke(workspace, "roster", "import", write(file, {}), "--class", "lab")


def test_a_leavers_refusal_is_recorded(workspace, file):
    invoke(workspace, "roster", "import", write(file, {}), "--class", "art")
    invoke(workspace, "roster", "import", write(file, {"Status": "Left", "Consent": "No"}), "--class", "lab")
    assert consents(workspace) == [False, None]
