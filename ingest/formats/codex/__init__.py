"""codex's rollouts: messages, tool calls and their outputs."""
