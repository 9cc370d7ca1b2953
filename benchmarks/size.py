"""Every command's CPU time at the usual size, with ten times the people, and with ten times the terms.

    python -m benchmarks.size DATA FOLDER [WORDS]

The workspaces are built as in app.py, with a workbook for each session and five lessons a week for each class. A second
run reuses FOLDER. With WORDS, only the commands that contain them are run.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.app import SESSIONS, hold_a_term
from benchmarks.product import COMMAND
from benchmarks.scale import build, real_people, run
from tests.enrolment.filming import Actor, write_video
from tui_attend.reports.publishing import catch_up, write_day
from tui_attend.workspace import Workspace

SIZES = {"usual": (300, SESSIONS), "people x10": (3000, SESSIONS), "terms x10": (300, 10 * SESSIONS)}

# Each block leaves the workspace as it found it, but for a few events.
BLOCKS = """
    status
    settings
    settings bell false
    class list
    roster list
    roster show class0
    people
    photos list 00001
    train
    identify --class class0 {photo}
    session list class0
    register class0
    history class0 00001
    review list
    review dismiss {match}
    report class0
    term class0
    totals class0
    csv class0
    moodle class0
    edits list
    edits take
    timetable list
    timetable next
    consent list
    leavers
    export 00001 {scratch}
    doctor --source {video}

    photos delete 00001 {photo.name}
    photos restore 00001

    mark class0 00001 excused
    note class0 00001 ill
    undo class0

    session run class0 --source {video}
    session cancel class0

    session start class0 --source {video}
    session pause
    session resume
    session stop

    session roll-call class1

    class rename class1 renamed
    class rename renamed class1

    class archive class1
    class unarchive class1

    timetable add class0 'Sat 9-10'
    timetable remove {added_lesson}

    consent give 00001

    roster create extra
    roster import {scratch}/export.csv --class extra
    roster add class0 Newcomer --id new
    roster rename new Newcomer
    enroll new --yes --photos {photos}
    consent withdraw new
    forget new --yes
    consent give new
    roster remove class0 new
    leavers --erase --yes

    backup {scratch}/all.zip
    restore {scratch}/all.zip
"""


def fill(workspace, people, sessions, real):
    build(workspace, "sface", people, real)
    hold_a_term(workspace, sessions)
    with workspace.register() as register:
        classes = register.class_names()
        held = [session for name in classes for session in register.sessions(name)]
    for session in held:
        write_day(workspace, session.class_name, session.day)
    catch_up(workspace)
    clock = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(7 * 60, 24 * 60, 1000 // len(classes))]
    lessons = (f"{name}: Mon-Fri {clock[n]}-{clock[n + 1]}\n" for n, name in enumerate(classes[:-1]))
    workspace.timetable_file.write_text("".join(lessons))


def time_commands(workspace, lines, scratch, **names):
    scratch.mkdir()
    (scratch / "export.csv").write_text("id,name\n" + "".join(f"{n:05},Student {n:05}\n" for n in range(30)))
    lessons, matches = (
        json.loads(subprocess.check_output([COMMAND, "-w", workspace.root, group, "list", "--json"]))
        for group in ("timetable", "review")
    )
    names |= {"scratch": scratch, "added_lesson": len(lessons) + 1, "match": matches[0]["match"]}
    run(workspace, "train")
    try:
        for line in lines:
            words = [word.format(**names) for word in shlex.split(line)]
            # Elsewhere, since restored photos are studied again and the made-up samples would be lost.
            where = Workspace(scratch / "restored") if words[0] == "restore" else workspace
            seconds = run(where, *words, may_fail=words[0] == "doctor")[1]
            print(f"{seconds:6.2f} {line}", file=sys.stderr)
            yield seconds
    finally:
        shutil.rmtree(scratch)
        (workspace.rosters / "extra.csv").unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", default=[""])
    options = parser.parse_args()
    real, folder = real_people(options.data), options.folder.absolute()
    folder.mkdir(exist_ok=True)
    video = folder / "door.mp4"
    if not video.exists():
        write_video(video, Actor(options.data, 1, series=2).perform())
    first, *blocks = [[line.strip() for line in block.strip().splitlines()] for block in BLOCKS.split("\n\n")]
    blocks = [*([line] for line in first), *blocks]
    lines = [line for block in blocks if any(word in str(block) for word in options.words) for line in block]
    newcomer = shutil.copytree(options.data / "orl" / "s5", folder / "newcomer", dirs_exist_ok=True)

    columns = []
    for people, sessions in SIZES.values():
        workspace = Workspace(folder / f"{people}-people-{sessions}-sessions")
        if not workspace.timetable_file.exists():
            print(f"Building {workspace.root}", file=sys.stderr)
            fill(workspace, people, sessions, real)
        times = time_commands(workspace, lines, folder / "scratch", video=video, photo=real[1][0], photos=newcomer)
        columns.append(list(times))
    print(f"{'CPU seconds':52}" + "".join(f"{size:>12}" for size in SIZES))
    for line, *times in sorted(zip(lines, *columns, strict=True), key=lambda row: -max(row[1:])):
        print(f"{line:52}" + "".join(f"{seconds:12.2f}" for seconds in times))


if __name__ == "__main__":
    main()
