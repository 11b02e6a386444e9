"""A game, its equilibria, its samples and its file. Nothing here knows of learning."""
