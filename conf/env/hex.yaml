# Link your two edges of the board.
name: hex
size: 11  # 2 to 20
swap: true  # the second player may take over the first stone in place of moving
