import pytest

from agentspoor.queries.answers import Edge
from agentspoor.queries.export.formats import Graph, dot


@pytest.mark.parametrize(
    ("grade", "style"), [("observed", "solid"), ("declared", "dashed"), ("inferred", "dotted")]
)
def test_dot_draws_grades_as_the_console_does(grade, style):
    edge = Edge.model_validate({"from": "a", "to": "b", "kind": "read", "grade": grade})
    assert f'  "a" -> "b" [label="read", style={style}];\n' in dot(Graph("run", {}, [edge]))
