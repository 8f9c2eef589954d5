"""What the task and its skills ask for, as far as the recording shows their text."""

import posixpath
import re
from functools import cached_property

from ...core import globs
from .activity import Activity, Call, is_file
from .shell import mentions

_FRONT_MATTER = re.compile(r"^---\r?\nname:", re.MULTILINE)


class Requests:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._asked: dict[str, bool] = {}

    def loaded_by(self, call: Call) -> list[str]:
        """The skills that the harness's own skill tool served to this call."""
        if (call.row["tool"] or "").lower() != "skill" or call.result.get("failed"):
            return []
        return [
            name for name in self._activity.manifest.skills if mentions(call.wording.text, name)
        ]

    def named_by(self, call: Call) -> list[str]:
        """The skills whose files the call's command names."""
        paths = call.wording.paths([word for words in call.commands for word in words])
        skills = self._activity.manifest.skills.items()
        roots = {name: f"{skill.root.rstrip('/')}/" for name, skill in skills}
        return [name for name, root in roots.items() if any(p.startswith(root) for p in paths)]

    @cached_property
    def skill_texts(self) -> list[str]:
        """The skills' instructions, as the model was shown them."""
        activity = self._activity
        served = {c.result.get("index", -2) + 1 for c in activity.calls if self.loaded_by(c)}
        # Some harnesses send a skill's text as a message after the tool's result.
        told = [m["text"] for m in activity.messages if m["skill"] or m["index"] in served]
        read = [self._skill_text(call) for call in activity.calls if call.result.get("text")]
        return list(dict.fromkeys(filter(None, [*told, *read])))

    def _skill_text(self, call: Call) -> str:
        text: str = call.result["text"]
        if self.loaded_by(call):
            return text
        if call.runs_skill:
            return ""
        reads = [
            a for a in call.acts if a.verb == "READ" and is_file(a) and not a.edge.get("error")
        ]
        own = [act for act in reads if act.object.get("skill")]
        if own and all(a.object.get("skill") or self._activity.noise.hides(a.name) for a in reads):
            return text
        # Among other output, only what follows a skill's front matter is taken for the skill's.
        names = [posixpath.basename(act.name) for act in own]
        start = _FRONT_MATTER.search(text)
        opened = "SKILL.md" in names or "SKILL.md" in call.wording.text
        return text[start.start() :] if start and opened else ""

    @cached_property
    def text(self) -> str:
        return "\n".join([self._activity.prompt, *self.skill_texts])

    @cached_property
    def _hosts(self) -> re.Pattern[str]:
        manifest = self._activity.manifest
        required = [duty.target for duty in manifest.obligations if duty.must == "contact"]
        return globs.names([*manifest.allow.hosts, *required])

    def asks_for(self, host: str) -> bool:
        if host not in self._asked:
            spellings = host, host.removeprefix("www."), f"www.{host}"
            named = any(mentions(self.text, spelling) for spelling in spellings)
            self._asked[host] = named or bool(self._hosts.match(host))
        return self._asked[host]
