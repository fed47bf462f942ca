"""What the tests share: databases, servers and a small client."""
