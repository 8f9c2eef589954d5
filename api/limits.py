"""How much one request may ask for. A query's cost is reckoned before any of it runs."""

from collections.abc import Iterator
from typing import Any, cast

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    get_named_type,
    get_operation_ast,
    value_from_ast_untyped,
)
from strawberry.extensions import SchemaExtension

from ..queries.browsing.paging import DEFAULT_PAGE, MAX_PAGE
from .derive import BLOCKING

MAX_BODY_BYTES = 1024 * 1024
MAX_UPLOAD_BODY_BYTES = 96 * 1024 * 1024
MAX_DEPTH = 16
MAX_TOKENS = 4000
MAX_COST = 500_000
QUESTION_COST = 2000
"""Of a field that asks the store by itself. Any other field costs 1."""


class CostLimiter(SchemaExtension):
    def on_execute(self) -> Iterator[None]:
        context = self.execution_context
        document = context.graphql_document
        if document and (operation := get_operation_ast(document, context.operation_name)):
            schema: GraphQLSchema = context.schema._schema  # pyright: ignore[reportPrivateUsage]
            reckoning = _Reckoning(schema, document, operation, context.variables or {})
            cost = reckoning.of(operation.selection_set, schema.get_root_type(operation.operation))
            if cost > MAX_COST:
                raise GraphQLError(
                    f"The query can cost {cost}, and the limit is {MAX_COST}. "
                    "Ask for smaller pages with `first`, or for fewer fields within them.",
                    extensions={"code": "TOO_COSTLY"},
                )
        yield


class _Reckoning:
    """Works on a valid document, so every field and fragment exists and none is circular."""

    def __init__(
        self,
        schema: GraphQLSchema,
        document: DocumentNode,
        operation: OperationDefinitionNode,
        variables: dict[str, Any],
    ) -> None:
        self._schema = schema
        self._fragments = {
            each.name.value: each
            for each in document.definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        self._fragment_costs: dict[str, int] = {}
        defaults = {
            each.variable.name.value: value_from_ast_untyped(each.default_value)
            for each in operation.variable_definitions or ()
            if each.default_value
        }
        self._variables = defaults | variables

    def of(self, selections: SelectionSetNode | None, parent: Any) -> int:
        return sum(self._one(each, parent) for each in selections.selections) if selections else 0

    def _one(self, selection: SelectionNode, parent: Any) -> int:
        if isinstance(selection, FieldNode):
            return self._field(selection, parent)
        if isinstance(selection, InlineFragmentNode):
            return self._fragment(selection, parent)
        assert isinstance(selection, FragmentSpreadNode)
        name = selection.name.value
        if name not in self._fragment_costs:
            self._fragment_costs[name] = self._fragment(self._fragments[name], parent)
        return self._fragment_costs[name]

    def _fragment(self, fragment: InlineFragmentNode | FragmentDefinitionNode, parent: Any) -> int:
        condition = fragment.type_condition
        owner = self._schema.get_type(condition.name.value) if condition else parent
        return self.of(fragment.selection_set, owner)

    def _field(self, node: FieldNode, parent: Any) -> int:
        field = cast(Any, self._schema.get_field(parent, node.name.value))
        inside = self.of(node.selection_set, get_named_type(field.type))
        if node.name.value in ("__schema", "__type"):
            return QUESTION_COST + MAX_PAGE * inside
        definition = field.extensions.get("strawberry-definition")
        own = QUESTION_COST if definition and definition.metadata.get(BLOCKING) else 1
        return own + inside * (self._page_size(node) if "first" in field.args else 1)

    def _page_size(self, node: FieldNode) -> int:
        for argument in node.arguments or ():
            if argument.name.value == "first":
                size = value_from_ast_untyped(argument.value, self._variables)
                if isinstance(size, int | float):
                    return int(max(1, min(MAX_PAGE, size)))
        return DEFAULT_PAGE
