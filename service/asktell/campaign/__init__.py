"""The use cases. Each checks the caller's role, reads a JSON body, and returns a JSON reply."""
