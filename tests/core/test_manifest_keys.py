"""Keys that a later release gave a meaning."""

import pytest

from agentspoor.core.manifest import Manifest


@pytest.mark.parametrize("value", [["notes"], "by hand", {"notes": {"command": "node"}}, 1])
def test_a_users_own_value_does_not_keep_a_manifest_from_loading(value):
    manifest = Manifest.model_validate({"task": "a", "mcp_servers": value, "vetting": value})
    assert (manifest.task, manifest.mcp_servers, manifest.vetting) == ("a", {}, None)
