"""What the contracts stand on: errors, seeds, threads, exhibits and fingerprints of code."""
