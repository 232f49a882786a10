"""Test positions with known best moves."""
