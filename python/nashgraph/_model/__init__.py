"""The fitted system and all that follows from it. It knows nothing of how it was found."""
