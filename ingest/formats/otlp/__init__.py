"""OpenTelemetry spans of agents: the GenAI and OpenInference conventions."""
