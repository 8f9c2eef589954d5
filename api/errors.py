"""What a client is told of a failure: the message if it was written for users, else nothing."""

import logging
from collections.abc import Iterator

from graphql import GraphQLError
from strawberry.extensions import MaskErrors, SchemaExtension
from strawberry.types.graphql import OperationType

from ..core.errors import InputError, SpoorError
from ..graph.gate import QueryError, Refused
from .access import Access

log = logging.getLogger("agentspoor.api")


def _is_raised(error: GraphQLError) -> bool:
    """False for GraphQL's own complaints about a query."""
    return not isinstance(error.original_error, GraphQLError | None)


def _details(cause: SpoorError) -> dict[str, object]:
    if isinstance(cause, QueryError):
        code = "REFUSED" if isinstance(cause, Refused) else "BAD_CYPHER"
        return {"code": code, "line": cause.line, "column": cause.column}
    return {"code": "BAD_INPUT" if isinstance(cause, InputError) else "UNAVAILABLE"}


class ExplainErrors(MaskErrors):
    def __init__(self) -> None:
        super().__init__(_is_raised, "Internal error. The server's log has the details.")

    def anonymise_error(self, error: GraphQLError) -> GraphQLError:
        cause, told = error.original_error, super().anonymise_error(error)
        if isinstance(cause, SpoorError):
            told.message = str(cause)
            told.extensions = _details(cause)
        else:
            log.error("internal error at %s", error.path, exc_info=cause)
            told.extensions = {"code": "INTERNAL"}
        return told


class WriteGuard(SchemaExtension):
    """Stands before every mutation, by whichever transport it came."""

    def on_execute(self) -> Iterator[None]:
        execution = self.execution_context
        writes = execution.operation_type is OperationType.MUTATION
        if writes and execution.context.access < Access.WRITE:
            raise GraphQLError("Changes need the write token.", extensions={"code": "FORBIDDEN"})
        yield
