"""What a restored register takes over from the one that it replaces: who is who, and who refused."""

import time
from dataclasses import replace
from datetime import date

from tui_attend.people.rosters.id_history import IdHistory
from tui_attend.people.withdrawals import Withdrawal
from tui_attend.register.events import Consent
from tui_attend.register.records import ClassRecord, PersonRecord
from tui_attend.register.store import Register
from tui_attend.workspace import Workspace


def carry_over(current: Workspace | None, staged: Workspace, later: list[Withdrawal]) -> list[str]:
    """Add what was recorded after the backup, and return who has opted out since.

    Where the two disagree on a consent and neither is known to be later, no wins. `current` is None if it is damaged.
    """
    with staged.register() as register, register.transaction():
        before = register.consents()
        refusals = {
            entry.person: Consent(
                entry.person, False, date.fromtimestamp(entry.at), "kept through a restore", "restore"
            )
            for entry in later
            if entry.what == "consent"
        }
        if current:
            with current.register() as newer:
                ids = _carry_people(IdHistory(staged, register), newer)
                history = [replace(c, person=ids.get(c.person, c.person)) for c in newer.consent_history()]
                register.adopt_labels(newer.labels())
                if register.first_start() and register.first_start() == newer.first_start():
                    # A format 1 backup has just been given an identity, but its workspace got one long before.
                    register.set_fact("workspace", newer.workspace_id())
            # A refusal in the list of withdrawals goes by the ID alone. The newer register knows whose it was.
            refusals = {person: refusal for person, refusal in refusals.items() if person not in ids}
            known = register.consent_history()
            if history[: len(known)] == known:
                for consent in history[len(known) :]:
                    register.record_consent(consent)
            refusals |= {person: last for person, last in {c.person: c for c in history}.items() if not last.given}
        people, standing = register.person_records(), register.consents()
        register.save_people(PersonRecord(person, person) for person in refusals if person not in people)
        for person, refusal in refusals.items():
            if person not in standing or standing[person].given:
                register.record_consent(refusal)
        register.set_fact("retention applied", None)  # the rosters are older too, so nobody is erased on the spot
        register.set_fact("restored", time.time())  # a lesson that it lacks may have been taken all the same
        after = register.consents()
    return [p for p, consent in after.items() if not consent.given and (p not in before or before[p].given)]


def _carry_people(older: IdHistory, newer: Register) -> dict[str, str]:
    """Add those who came after the backup, as leavers. Returns everyone's ID in `older`, by their ID in `newer`."""
    by_identity = {record.identity: id for id, record in older.people.items()}
    people, consents = newer.person_records(), newer.consents()
    unused = older.unused_ids(people)
    ids, added = {}, []
    for id, record in people.items():
        if record.identity in by_identity:
            ids[id] = by_identity[record.identity]
        elif id in older.people and older.is_named(id, record.name):
            ids[id] = id
        elif id not in older.people or id in consents:
            # If the backup has somebody else under their ID, their consent needs another to hang on.
            ids[id] = next(unused) if id in older.people else id
            added.append(replace(record, id=ids[id]))
            continue
        else:
            continue
        old = older.people[ids[id]]  # a later export, with their later name, is then no stranger's
        names = dict.fromkeys([*old.former_names, *record.former_names, record.name])
        added.append(replace(old, former_names=tuple(name for name in names if name != old.name)))
    older.register.save_people(added)

    # A list with no IDs finds its students again among the class's former members.
    classes = {record.identity: record for record in older.classes.values()}
    for name, group in newer.class_records().items():
        if group.identity in classes or name not in older.classes:
            kept = classes.get(group.identity) or ClassRecord(name, group.identity)
            since = {ids[id]: False for id in group.members if id in ids and ids[id] not in kept.members}
            older.save_class(replace(kept, members=kept.members | since))
    return ids
