"""Checks of arguments, labels, sparse rows, and the way into the C++ core."""
