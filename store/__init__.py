"""The one facade, with all that changes a store: loading, watching, upkeep and plug-ins."""
