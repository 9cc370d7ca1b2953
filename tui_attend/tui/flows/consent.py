"""Recording consent, or an opt-out."""

from datetime import date

from tui_attend.actions.consent import set_consent
from tui_attend.people.consent import describe_consent
from tui_attend.people.names import Student
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.form import Field, Form, typed_date
from tui_attend.tui.dialogs.message import Message


async def ask_consent(app: BaseApp, person: Student, *, enrolling: bool = False) -> bool | None:
    """Return whether they consented, or None if nothing was recorded."""
    last = app.state.consents.get(person.id)
    options = [
        Option("given", "They or a parent consent", "matched by face"),
        Option("refused", "They opt out", "marked by hand, with equal credit"),
    ]
    about = f"{'Before any photo is taken. ' * enrolling}Now: {describe_consent(last)}."
    # Enter alone never overturns an opt-out.
    start = "refused" if last and not last.given else "given"
    if not (answer := await app.ask(Choose(f"Consent: {person.name}", options, about=about, start=start))):
        return None

    given = answer == "given"

    def record(reference: str, day: str) -> list[str]:
        return set_consent(app.workspace, [person], typed_date(day), reference, given=given)

    fields = [Field("Reference", hint="who signed, or where the form is kept"), Field("Date", str(date.today()))]
    if (warnings := await app.ask(Form(f"{'Consent' if given else 'Opt-out'}: {person.name}", fields, record))) is None:
        return None
    await app.reread()
    app.say(f"{person.name}: {describe_consent(app.state.consents.get(person.id))}.")
    if warnings:
        await app.ask(Message("The same name", *warnings))
    return given
