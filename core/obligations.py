"""What a task says that every run must do."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Obligation(BaseModel):
    # A mistyped key would weaken the obligation without a word.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    must: Literal["contact", "run", "read", "write"]
    target: str = Field(min_length=1, max_length=1000)
    """A host, a program or a path, or a glob. A relative path matches the end of a path."""
    at_least: int = Field(default=1, ge=1)
    severity: Literal["low", "medium", "high"] = "high"
