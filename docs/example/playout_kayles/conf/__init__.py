"""Hydra reads configs only from a folder that is a package."""
