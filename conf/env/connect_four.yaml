# Drop discs down the columns; four in a line win.
name: connect_four
rows: 6  # 4 to 20
columns: 7  # 4 to 20
