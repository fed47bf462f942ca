"""The models of the outcomes."""
