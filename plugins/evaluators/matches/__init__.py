"""Agents against each other: the match and the tournament."""
