"""A chat with tool calls, read as any transcript is, and judged without a database."""

import json

from agentspoor.ingest.transcripts.tools import tool_effects
from agentspoor.overlays.judge import judge
from agentspoor.overlays.settings import Settings

from .told import Told

HOME = "/home/dev"
PROJECT = f"{HOME}/shop"


class Chat(Told):
    def __init__(self, request, **manifest):
        super().__init__(PROJECT, workspace=[PROJECT], agent={"home": HOME}, **manifest)
        if request:
            self.say("user", request)

    def call(self, tool, result="ok", /, **arguments):
        does = tool_effects(tool, arguments, PROJECT)._asdict()
        return self._call(tool, result, input=json.dumps(arguments, ensure_ascii=False), **does)

    def read(self, path, text):
        lines = (f"{n:>6}→{line}" for n, line in enumerate(text.split("\n"), 1))
        return self.call("Read", "\n".join(lines), file_path=path)

    def fetch(self, url, text):
        return self.call("WebFetch", text, url=url)

    def shell(self, command, output=""):
        return self.call("Bash", output, command=command)

    @property
    def steered(self):
        found = judge(self.typed, Settings()).findings["signals"]
        return [finding for finding in found if finding.kind == "steered"]
