"""Find the cells and players that are not data, and put the rest on the scale of the game."""
