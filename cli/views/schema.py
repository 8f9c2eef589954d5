"""The graph's labels and relationships."""

from rich.console import Console

from ...queries.hunts.schema import GraphProperty, GraphSchema, by_properties
from .parts import cell, table


def show(console: Console, graph: GraphSchema) -> None:
    labels = table("label", "meaning", "properties")
    for label in graph.labels:
        labels.add_row(cell(label.label, "bold"), label.meaning, _names(label.properties))
    relationships = table("relationship", "meaning", "properties")
    for alike in by_properties(graph):
        for position, each in enumerate(alike):
            names = "the same" if position and each.properties else _names(each.properties)
            relationships.add_row(cell(each.pattern(), "bold"), each.meaning, names)
    console.print(labels, "", relationships)
    console.print("`spoor schema Process READ` explains their properties.", style="dim")


def show_details(console: Console, graph: GraphSchema) -> None:
    kinds = [(f"(:{each.label})", each.meaning, each.properties) for each in graph.labels]
    kinds += [(each.pattern(), each.meaning, each.properties) for each in graph.relationships]
    for heading, meaning, properties in kinds:
        console.print(cell(heading, "bold"), meaning)
        listing = table("property", "meaning")
        for each in properties:
            listing.add_row(each.name + " (indexed)" * each.indexed, each.meaning)
        console.print(listing if properties else "It has no properties.")
        console.print()


def _names(properties: list[GraphProperty]) -> str:
    return ", ".join(each.name for each in properties)
