"""Deciding on steps, running them and following up. It names no particular skill."""
