"""What an experiment is: its parameters, outcomes, formulas and settings."""
