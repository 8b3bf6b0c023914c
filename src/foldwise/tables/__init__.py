"""Tables as people save them. A file becomes cells of text, and the cells become typed columns."""

from foldwise.tables.reading import read_table

__all__ = ["read_table"]
