"""Where points may lie: scales, grids, constraints and pools."""
