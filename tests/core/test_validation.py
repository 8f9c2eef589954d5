from ipaddress import ip_address
from typing import Annotated

import pytest
from pydantic import AfterValidator, TypeAdapter, ValidationError

from agentspoor.core.validation import first_error


def test_the_first_error_has_its_key_and_cause():
    hosts = TypeAdapter(dict[str, list[Annotated[str, AfterValidator(ip_address)]]])
    with pytest.raises(ValidationError) as caught:
        hosts.validate_python({"hosts": ["::1", "x", "y"]})
    first = first_error(caught.value)
    assert first.cause == "'x' does not appear to be an IPv4 or IPv6 address"
    assert str(first) == f"hosts.1: Value error, {first.cause}"
