"""Runs the law on a schedule: what an effect draws, its compiled form, its particles and its bounds."""
