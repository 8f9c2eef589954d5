"""A reader of a made-up format, whose lines are `PID runs COMMAND` and `PID reads PATH`."""

from agentspoor.ingest.events import Exec, Open, PathRef
from agentspoor.ingest.reader import Reader


def read(source, account):
    for number, line in source.lines(account):
        place = {"source": source.name, "line": number, "time": 1_800_000_000 * 10**9 + number}
        match line.decode().split():
            case ["#", *_]:
                account.ignore("comment")
            case [pid, "runs", *argv]:
                account.use()
                path = PathRef(argv[0])
                yield Exec(**place, pid=int(pid), syscall="execve", path=path, argv=tuple(argv))
            case [pid, "reads", path]:
                account.use()
                how = {"path": PathRef(path), "fd": 3, "read": True, "write": False}
                yield Open(**place, pid=int(pid), syscall="open", **how)
            case _:
                account.reject(number, "neither runs nor reads")


READER = Reader("diary", "syscalls", lambda head: head.startswith(b"# diary"), read)
