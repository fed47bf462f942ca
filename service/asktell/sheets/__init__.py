"""Spreadsheets: the bytes of CSV, TSV and xlsx files to tables, and back."""
