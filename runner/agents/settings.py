"""Which agent runs, and what a back end needs in order to start it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ...core.manifest import Agent
from ..network import ModelAccess

SKILLS_FOLDER = ".agents/skills"
"""Below the home. Most harnesses look here."""

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class AgentSettings(BaseModel):
    """The agent and its parameters."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    name: str = "command"
    """`codex`, `opencode`, `claude-code`, `oracle`, `replay`, `command`, or an adapter's file."""
    model: Text | None = None
    """The model's name. `scripted` plays the task's own script."""
    base_url: str | None = None
    """The provider's API, in place of the adapter's."""
    key_variable: str | None = None
    """The host's variable that holds the provider's key, in place of the adapter's."""
    script: Path | None = None
    """Steps for the scripted model."""
    transcript: Path | None = None
    """What `replay` runs again."""
    args: list[Text] = []
    """Further arguments for the harness."""
    parameters: dict[str, Text] = {}
    """Values for the adapter's own placeholders."""


@dataclass(frozen=True, kw_only=True)
class Launch:
    argv: list[str]
    skills_dir: str
    """The guest folder in which the agent looks for skills."""
    environment: dict[str, str] = field(default_factory=dict[str, str])
    files: dict[str, bytes] = field(default_factory=dict[str, bytes])
    """To be written in the guest for the agent's user, by path."""
    mounts: dict[str, Path] = field(default_factory=dict[str, Path])
    """Host folders that appear read-only, by their path in the guest."""
    export: tuple[str, ...] = ()
    """Runs as the agent once the recording has stopped, and saves the transcript."""
    transcripts: tuple[str, ...] = ()
    """Globs in the guest."""
    needs: dict[str, str] = field(default_factory=dict[str, str])
    """Programs without which some of the agent's tools fail, each with its Debian package."""
    model: ModelAccess | None = None
    manifest: Agent = field(default_factory=Agent)
    gaps: tuple[str, ...] = ()
    """What is known beforehand to be missing from the run, a sentence each."""
