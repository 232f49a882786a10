"""A small network over the patterns in windows of cells. It is evaluated inside the compiled search."""
