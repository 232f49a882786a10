# Take a neighbouring stone; whoever cannot, loses.
name: clobber
rows: 5  # 1 to 20
columns: 6  # 2 to 20
