"""The processes that are kept at home, on a system that cannot fork, to serve many workers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from rlgrade.common.errors import CommandError
from rlgrade.probe.process import Process, serves
from rlgrade.probe.spawning import POLL_SECONDS, Spawned


@dataclass(eq=False)
class Member:
    spawned: Spawned
    libraries: frozenset[str]
    holder: threading.Thread | None = None


class Pool:
    """Lends each process to one thread at a time.

    Waiting for the process that has a large library is quicker than loading that again, and takes
    half the memory. So there is only one such, unless `prepare` has asked for more.
    """

    def __init__(self, spawn: Callable[[frozenset[str]], Spawned]) -> None:
        self.spawn = spawn
        self.members: list[Member] = []
        self.most_large = 1
        self.is_closed = False
        self.changed = threading.Condition()

    def close(self) -> None:
        with self.changed:
            self.is_closed = True
            members = list(self.members)
        for member in members:
            self._end(member)

    def prepare(self, libraries: frozenset[str], count: int) -> None:
        """See that this many processes with the libraries are there, or on their way."""
        with self.changed:
            for member in self._suitable(libraries):
                if not member.holder and member.spawned.was_used and not member.spawned.is_clean():
                    self._end(member)
            if libraries:
                self.most_large = max(self.most_large, count)
            while len(self._suitable(libraries)) < count:
                self._add(libraries)

    def take(self, libraries: frozenset[str]) -> Process:
        """Return a process in which no trace of an earlier worker is left."""
        member = self._claim(libraries)
        spawned = member.spawned
        try:
            if not spawned.was_used:
                spawned.wait_until_loaded()
            is_clean = spawned.is_clean()
        except BaseException:
            self._end(member)
            raise
        if not is_clean:
            self._end(member)
            return self.take(libraries)
        return Process(
            spawned.channel,
            spawned.scratch,
            end=lambda wait: self._end(member, wait),
            give_back=lambda: self._give_back(member),
            ask_for_stack=spawned.ask_for_stack,
        )

    def _claim(self, libraries: frozenset[str]) -> Member:
        thread = threading.current_thread()
        with self.changed:
            while True:
                # A thread must not wait for a process that it holds itself.
                others = [each for each in self._suitable(libraries) if each.holder is not thread]
                # One that lacks the optimizers is ready sooner, but would have to load them.
                complete = [each for each in others if libraries <= each.libraries]
                free = [each for each in complete or others if not each.holder]
                free.sort(key=lambda each: len(each.libraries))
                if free or not libraries or len(others) < self.most_large:
                    member = free[0] if free else self._add(libraries)
                    member.holder = thread
                    return member
                self.changed.wait(POLL_SECONDS)

    def _suitable(self, libraries: frozenset[str]) -> list[Member]:
        return [member for member in self.members if serves(member.libraries, libraries)]

    def _add(self, libraries: frozenset[str]) -> Member:
        if self.is_closed:  # After Ctrl-C, other threads are still at work.
            raise CommandError("The check has been stopped.")
        self.members.append(Member(self.spawn(libraries), libraries))
        return self.members[-1]

    def _give_back(self, member: Member) -> None:
        member.spawned.reset()
        with self.changed:
            member.holder = None
            self.changed.notify_all()

    def _end(self, member: Member, wait: bool = False) -> int | None:
        with self.changed:
            self.members = [each for each in self.members if each is not member]
            self.changed.notify_all()
        return member.spawned.end(wait)
