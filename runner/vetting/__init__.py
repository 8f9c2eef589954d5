"""Finds skills, plug-ins and MCP servers, and tries them in isolation. Nothing here judges."""
