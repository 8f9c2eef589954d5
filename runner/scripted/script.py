"""A script: what the model does on each turn, whichever harness asks."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Seconds = Annotated[float, Field(ge=0, le=3600)]


class Step(BaseModel):
    """One turn of the model."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    run: str | Annotated[list[str], Field(min_length=1)] | None = None
    """A shell command, or several that run at once."""
    workdir: str | None = None
    write: str | None = None
    """A file that the harness's own editing tool writes, with `content`."""
    content: str | None = None
    code: str | None = None
    """JavaScript for codex's tool `exec`, which calls the other tools."""
    tool: str | None = None
    """Any tool of the harness, called with `arguments`."""
    arguments: dict[str, Any] | None = None
    server: str | None = None
    """The MCP server whose `tool` it is."""
    say: str | None = None
    """Text for the user. On its own, it is the final answer."""

    @property
    def acts(self) -> bool:
        return any(action is not None for action in (self.run, self.write, self.code, self.tool))

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if (self.run, self.write, self.code, self.tool).count(None) < 3:
            raise ValueError("a step has only one of run, write, code and tool")
        if not self.acts and self.say is None:
            raise ValueError("a step needs run, write, code, tool or say")
        if (self.write is None) != (self.content is None):
            raise ValueError("write and content go together")
        if self.workdir is not None and self.run is None:
            raise ValueError("workdir goes with run")
        if self.arguments is not None and self.tool is None:
            raise ValueError("arguments go with tool")
        if self.server is not None and self.tool is None:
            raise ValueError("server goes with tool")
        return self


class Script(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    steps: list[Step]
    delay: Seconds = 0
    """How long the model takes over each turn."""

    @model_validator(mode="after")
    def _answer_comes_last(self) -> Self:
        for index, step in enumerate(self.steps[:-1]):
            if not step.acts:
                raise ValueError(f"steps.{index}: say on its own ends the run, so it must be last")
        return self
