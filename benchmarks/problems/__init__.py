"""The problems that optimisers are measured on."""
