"""One package for each format. The `READER` of its `reader` module is offered every file."""
