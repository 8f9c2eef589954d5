"""The agents that `spoor run` can start."""

from .prepare import agent_names, prepare_agent
from .settings import AgentSettings, GivenServer, Launch

__all__ = ["AgentSettings", "GivenServer", "Launch", "agent_names", "prepare_agent"]
