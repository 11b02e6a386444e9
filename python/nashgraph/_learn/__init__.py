"""Search for the links, and estimate the system around them."""
