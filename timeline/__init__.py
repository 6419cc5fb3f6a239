"""Samples emitters' histories into tracks, and decides when they are stale."""
