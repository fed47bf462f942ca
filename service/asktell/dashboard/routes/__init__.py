"""What each address shows or does. Pages are HTML; forms are answered in JSON for the script."""
