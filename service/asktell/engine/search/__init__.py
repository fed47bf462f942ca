"""Finding the point with the highest score."""
