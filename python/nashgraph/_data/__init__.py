"""Users' arrays, tables and lists of edges, read into panels and sparse rows."""
