"""MLIR's types, attributes and operations, with a reader and a printer for versions 13 to 22."""
