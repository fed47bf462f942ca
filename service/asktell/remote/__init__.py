"""The parts of the Python client. None of them imports the server."""
