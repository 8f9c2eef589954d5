"""Keeps the dossiers of targets, so that an unchanged one is not tried twice."""

import hashlib
import json
import os
from dataclasses import dataclass
from glob import glob
from importlib.metadata import version
from pathlib import Path

from ...core.durable import write_whole
from ...overlays.versions import TRIALS, stamps
from ...queries.vetting.dossier import Dossier
from ...runner.vetting.stage import Setting
from ...runner.vetting.target import Target

# A trial that lacked a program or a library is repeated once one of these has changed.
_INSTALLED = (
    *("/usr/bin", "/usr/local/bin", "/usr/lib/node_modules", "/usr/local/lib/node_modules"),
    *("/usr/lib*/python3*/*-packages", "/usr/local/lib/python3*/*-packages"),
)


@dataclass(frozen=True)
class Dossiers:
    folder: Path
    terms: str
    """All that decides a trial, but for the target."""

    @classmethod
    def under(cls, folder: Path, setting: Setting) -> "Dossiers":
        places = (path for pattern in _INSTALLED for path in sorted(glob(pattern)))
        terms = [
            *(version("agentspoor"), TRIALS, stamps(), setting.kind.model_dump(mode="json")),
            *(setting.timeout, setting.strict, setting.install),
            setting.policy and setting.policy.model_dump(exclude_unset=True),
            [os.stat(path).st_mtime_ns for path in places if setting.kind.image.base == "host"],
        ]
        return cls(folder, json.dumps(terms, sort_keys=True))

    def find(self, target: Target) -> Dossier | None:
        try:
            kept = Dossier.model_validate(json.loads(self._path(target).read_bytes()))
        except (OSError, ValueError):
            return None
        return kept.model_copy(update={"reused": True})

    def keep(self, target: Target, dossier: Dossier) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The standard encoder, since a file's name need not be UTF-8.
        write_whole(self._path(target), json.dumps(dossier.model_dump()).encode())

    def _path(self, target: Target) -> Path:
        key = hashlib.sha256(f"{target.fingerprint}{self.terms}".encode()).hexdigest()
        return self.folder / f"{key}.json"
