"""Speed measurements. Run them with nothing else running."""
