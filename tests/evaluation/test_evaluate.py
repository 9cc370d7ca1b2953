import json
import shutil

import cv2
import numpy as np
import openpyxl
import pytest

from tests.support import MODELS, SHARED, STUDENTS, attend, camera_photos, invoke, needs_shared, statuses
from tui_attend.actions.lookups import review_queue
from tui_attend.errors import AttendError
from tui_attend.evaluation.plan import Condition, EvaluationPlan
from tui_attend.evaluation.run import evaluate
from tui_attend.evaluation.sources import people_in_folder, people_in_workspace
from tui_attend.evaluation.trial_photos import under
from tui_attend.people.consent import record_consent
from tui_attend.vision import engine_specs, engines
from tui_attend.vision.att_faces import photographs
from tui_attend.vision.image_files import read_photo
from tui_attend.workspace import Workspace

SUBJECTS = (1, 10, 12, 16, 26, 35, 40, 22)
QUICK = ("--crops", "--method", "lbp")


@pytest.fixture
def folder(tmp_path):
    for subject in SUBJECTS:
        (own := tmp_path / "photos" / f"={subject}").mkdir(parents=True)
        for photo in photographs(subject)[:6]:
            shutil.copyfile(photo, own / photo.name)
    return tmp_path / "photos"


def test_a_folder_needs_no_workspace(folder, tmp_path):
    nowhere = Workspace(tmp_path / "nowhere")
    done = attend(nowhere, "evaluate", folder, "--method", "lbph", "--method", "SLGS", "--json")
    rows = json.loads(done.stdout)
    assert [(row["method"], row["recommended"]) for row in rows] == [("lbph", True), ("slgs", False)]
    for row in rows:
        assert row["recognition_rate"] >= 0.85
        assert row["far"] <= 0.1
        assert row["frr"] == 1 - row["counts"]["named_right"] / row["counts"]["enrolled"] < 0.9
    assert "tight crops" in done.stderr
    assert "2 people held out as strangers" in done.stderr
    assert not nowhere.root.exists()


def test_shuffled_labels_score_no_better_than_chance(folder):
    people = people_in_folder(folder)
    files = [file for own in people.values() for file in own]
    mixed = {person: files[number :: len(people)] for number, person in enumerate(people)}
    (row,) = evaluate(mixed, EvaluationPlan(("lbp",), crops=True)).rows
    assert row.recognition_rate < 0.3


def test_copies_and_bad_files_change_nothing(folder):
    def counts(evaluation):
        return evaluation.rows[0].counts.enrolled + evaluation.rows[0].counts.strangers

    plan = EvaluationPlan(("lbp",), training=(2,), crops=True)
    clean = evaluate(people_in_folder(folder), plan)
    for photo in sorted(folder.glob("*/[12].pgm")):
        larger = cv2.resize(read_photo(photo), None, fx=1.5, fy=1.5)
        cv2.imwrite(str(photo.with_suffix(".JPG")), cv2.convertScaleAbs(larger, alpha=0.8))
    (folder / "=1" / "cut.png").write_bytes(b"\x89PNG")
    (folder / "=1" / "notes.txt").write_text("no photo")
    shutil.copyfile(folder / "=1" / "3.pgm", folder / "=10" / "misfiled.pgm")
    untidy = evaluate(people_in_folder(folder), plan)
    assert counts(untidy) == counts(clean)
    remarks = " ".join(untidy.remarks)
    assert all(words in remarks for words in ("cut.png is unreadable", "near-duplicates", "share a photo"))


def test_each_option_gives_its_rows(workspace, folder):
    varied = ("--train", "1,3", "--distance", "euclidean,chi-square", "--light", "3", "--size", "8", "--angle", "90")
    rows = invoke(workspace, "evaluate", folder, *QUICK, *varied, "--json")
    rate = {(row["distance"], row["training"], row["condition"]): row["frr"] for row in rows}
    assert len(rate) == 16
    for condition in ("3% light", "8 px", "90° lean"):
        assert rate["chi-square", 3, condition] > rate["chi-square", 3, "as taken"]
    assert rows[0]["counts"]["enrolled"] - rows[4]["counts"]["enrolled"] == 2 * 6
    assert rows[0]["curve"] != rows[8]["curve"]


def test_the_conditions():
    picture = np.full((40, 60, 3), 200, np.uint8)
    picture[:5, 25:35] = 0
    assert under(Condition("light", 25), picture, 30)[10:].mean() == pytest.approx(50, abs=1)
    assert under(Condition("size", 15), picture, 30).shape == (20, 30, 3)
    assert under(Condition("angle", 90), picture, 30)[20, 48].tolist() == [0, 0, 0]


def test_the_table_and_the_files(workspace, folder, tmp_path):
    printed = invoke(workspace, "evaluate", folder, *QUICK, "--train", "1", "--output", tmp_path / "results.xlsx")
    assert all(words in printed for words in ("FAR", "Errors by threshold", "Most confused", "only proposes"))
    assert max(map(len, printed.splitlines())) <= 80
    invoke(workspace, "evaluate", folder, *QUICK, "--train", "1", "--output", tmp_path / "results.json")
    (row,) = json.loads((tmp_path / "results.json").read_text())
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    written = dict(zip(*list(book["Results"].values)[4:6], strict=True))
    assert (written["First"], written["FRR"]) == pytest.approx((row["recognition_rate"], row["frr"]))
    assert written["Stranger photos"] == row["counts"]["strangers"]
    confused = book["Confused pairs"]["B2"]
    assert (confused.value, confused.data_type) == (row["confusions"][0]["person"], "s")


def test_a_table_with_long_labels_is_split_to_fit_the_terminal(workspace, folder):
    varied = ("--train", "1,3", "--distance", "euclidean,chi-square", "--light", "30")
    lines = invoke(workspace, "evaluate", folder, *QUICK, *varied).splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[lines.index("lbp, 3-photo, euclidean:") + 3].startswith("30% light")
    assert sum(line.startswith(("as taken ", "30% light ")) for line in lines) == 8


def test_a_distance_that_no_method_uses_is_pointed_out(folder):
    plan = EvaluationPlan(("lbph",), distances=("euclidean",), most_people=3, most_photos=2, crops=True)
    assert "distance changed nothing" in evaluate(people_in_folder(folder), plan).remarks[0]


def test_the_workspaces_faces_leave_out_whoever_opted_out(lab):
    record_consent(lab, ["005"], given=False)
    expected = {f"{student.id} {student.name}" for student in STUDENTS if student.id != "005"}
    assert set(people_in_workspace(lab, "LAB")) == set(people_in_folder(lab.faces)) == expected
    assert "5 people enrolled" in invoke(lab, "evaluate", *QUICK)


def test_progress_rises_and_can_cancel(folder):
    reports = []
    evaluate(people_in_folder(folder), EvaluationPlan(("lbp",), crops=True), lambda *report: reports.append(report))
    for stage in ("Reading photos", "lbp (1 of 1)"):
        shares = [done / total for name, done, total in reports if name == stage]
        assert shares == sorted(shares)
        assert shares.index(1) == len(shares) - 1

    def cancel(stage, done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate(people_in_folder(folder), EvaluationPlan(), cancel)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--method", "eigen"), "no engine called 'eigen'"),
        (("--distance", "manhattan"), "Choose from: chi-square"),
        (("--light", "nan"), "from 1 to 200"),
        (("--train", "6", "--crops"), "0 people have more than 6 distinct photos"),
        (("--output", "results.doc"), ".xlsx or .json"),
    ],
)
def test_bad_choices_are_named(workspace, folder, words, message):
    with pytest.raises(AttendError, match=message):
        invoke(workspace, "evaluate", folder, *words)


@pytest.mark.parametrize(("name", "message"), [("nowhere", "is not a folder"), ("=1", "a folder of photos for each")])
def test_a_wrong_folder_is_named(workspace, folder, name, message):
    with pytest.raises(AttendError, match=message):
        invoke(workspace, "evaluate", folder / name)


def test_photos_without_faces_get_no_advice(workspace, tmp_path):
    for number in range(6):
        (own := tmp_path / "walls" / str(number % 3)).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(own / f"{number}.png"), np.zeros((210, 210), np.uint8))
    with pytest.raises(AttendError, match="No face was found"):
        invoke(workspace, "evaluate", tmp_path / "walls", "--method", "lbp")


def test_a_missing_extra_gets_its_command(workspace, folder, monkeypatch):
    monkeypatch.setitem(engine_specs._EXTRAS, "learn", ["a_package_that_is_not_installed"])
    for words in (
        ("init", "--engine", "pca-svm"),
        ("settings", "engine", "pca-svm"),
        ("evaluate", folder, "--method", "pca-svm"),
    ):
        with pytest.raises(AttendError, match=r"-m pip install 'scikit-learn>=[\d.]+'`"):
            invoke(workspace, *words)
    assert workspace.settings().engine == "lbph"
    listed = {row["method"]: row["installed"] for row in invoke(workspace, "evaluate", "--list", "--json")}
    assert (list(listed), listed["pca-svm"], listed["slgs"]) == (list(engines.ENGINES), False, True)


@pytest.mark.parametrize("engine_name", ["lgs"])
def test_a_method_that_only_proposes_marks_nobody_from_photos(lab, tmp_path):
    assert engines.load_engine("lgs", MODELS).proposes_only
    for photo in camera_photos("005"):
        shutil.copyfile(photo, tmp_path / photo.name)
    attend(lab, "session", "run", "lab", "--source", tmp_path)
    assert statuses(lab)["005"] == "unmarked"
    assert "present" not in statuses(lab).values()
    assert review_queue(lab)[0].crop.is_file()


@pytest.mark.slow
@needs_shared
def test_the_methods_that_take_whole_crops_do_as_the_literature_expects_on_att():
    """Five photos a person. The CNN and the networks take too long for this, and are in the benchmark."""
    methods = ("opencv-lbph", "lbp", "lgs", "slgs", "pca-svm", "lda-svm", "pca-mlp", "lda-mlp")
    rows = evaluate(people_in_folder(SHARED / "data" / "orl"), EvaluationPlan(methods, training=(5,), crops=True)).rows
    assert [row.method for row in rows if row.recognition_rate < 0.9 or row.far > 0.05] == []
