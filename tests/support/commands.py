"""Plays shell commands as a transcript would give them. None of them is run."""

from agentspoor.ingest import events
from agentspoor.overlays.judge import judge, prepare
from agentspoor.overlays.settings import Settings
from agentspoor.provenance.entities import Process, ToolCall
from agentspoor.provenance.header import header_of
from agentspoor.provenance.masking.masker import Unmasked

from .built import Built

VERBS = ("READ", "WROTE", "DELETED", "RENAMED", "CHANGED", "CONNECTED", "EXECUTED")
START = 1_800_000_000 * 10**9


def call(command, output="", status=None, **fields):
    return {"command": command, "tool": "sh", **fields}, {"text": output, "exit_code": status}


def typed(text, output="", into=0):
    return call(None, output, scripts=(events.Script(text, "typed"),), continues=str(into))


class Played:
    """Each call is a command, or what `call` or `typed` gives. They are a second apart."""

    def __init__(self, *calls, timed=True):
        stream = []
        for n, each in enumerate(calls):
            asked, answered = call(each) if isinstance(each, str) else each
            common = {"source": "t", "line": n + 1, "index": n, "call_id": str(n)}
            time, failed = (START + n * 10**9) * timed, bool(answered["exit_code"])
            stream.append(events.ToolCall(**common, time=time, **{"input": "", **asked}))
            time += 10**8 * timed
            stream.append(events.ToolResult(**common, time=time, failed=failed, **answered))
        self.built = Built.of_events(stream, agent={"home": "/home/a"})
        nodes = self.built.graph.nodes
        self.calls = [node for node in nodes if isinstance(node, ToolCall)]
        self.processes = [node for node in nodes if isinstance(node, Process)]
        self.opaque = next((each.opaque for each in self.calls if each.opaque), None)

    @property
    def acts(self):
        """Without pipes, and without programs that were given by name."""
        return {
            f"{verb} {name.removeprefix('/work/')}" + (f" {error}" if error else "")
            for verb in VERBS
            for _, name, error in self.built.edges(verb, "error")
            if name != "pipe" and not name.startswith("$PATH/")
        }

    @property
    def alerts(self):
        graph, settings = self.built.graph, Settings()
        run = prepare(graph, header_of("r", graph, 0, [], []), Unmasked(b""), settings)
        return judge(run, settings).alerts

    @property
    def rules(self):
        """Those that raised an alert which is not low."""
        return {alert.rule for alert in self.alerts if alert.severity != "low"}


def listed(text):
    return set(filter(None, text.split(", ")))
