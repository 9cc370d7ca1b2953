"""Declaring keys with `@command`. One declaration serves the keyboard, the key bar, the help and the palette."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

Action = Callable[[Any], Coroutine[Any, Any, None]]
Predicate = Callable[[Any], object]
A = TypeVar("A", bound=Action)

_NAMES = {"enter": "Enter", "escape": "Esc", "space": "Space", "tab": "Tab", "up": "Up", "ctrl+p": "^P", "ctrl+c": "^C"}


@dataclass(frozen=True)
class Command:
    keys: tuple[str, ...]
    label: str
    """A word for the key bar. Empty to stay out of it."""
    about: str
    """Empty to stay out of the help and the palette, where another command speaks for it."""
    when: Predicate
    featured: Predicate
    """Whether it belongs in the key bar just now. The key works either way."""
    on_row: bool
    """Whether it acts at once on the row under a cursor, which the palette cannot show from another view."""
    action: Action

    @property
    def key(self) -> str:
        return _NAMES.get(self.keys[0], self.keys[0])


class Offer(NamedTuple):
    """A command, and the view or screen that it acts on."""

    command: Command
    owner: object

    def run(self) -> Coroutine[Any, Any, None]:
        return self.command.action(self.owner)


def _always(_: object) -> bool:
    return True


def command(
    keys: str, label: str, about: str, when: Predicate = _always, featured: Predicate = _always, on_row: bool = False
) -> Callable[[A], A]:
    """Offer this method on any of `keys`, which are parted by spaces, while `when` holds of its owner."""

    def declare(action: A) -> A:
        action.__dict__["command"] = Command(tuple(keys.split()), label, about, when, featured, on_row, action)
        return action

    return declare


@cache
def declared(kind: type) -> tuple[Command, ...]:
    """Return a class's commands in the order written, its own before those it inherits."""
    members: dict[str, object] = {}
    for base in kind.__mro__:
        for name, member in vars(base).items():
            members.setdefault(name, member)
    found = (getattr(member, "command", None) for member in members.values() if callable(member))
    return tuple(each for each in found if isinstance(each, Command))


def offers(*owners: object) -> list[Offer]:
    """Return the commands of `owners` that work just now."""
    kinds: list[type] = [type(owner) for owner in owners]
    pairs = zip(owners, kinds, strict=True)
    return [Offer(each, owner) for owner, kind in pairs for each in declared(kind) if each.when(owner)]
