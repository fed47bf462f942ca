"""Plots as SVG, drawn on the server: the browser needs no library, and text stays text."""
