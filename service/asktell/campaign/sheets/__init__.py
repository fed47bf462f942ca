"""The use cases that take or give a file: import, export, restore and inspect."""
