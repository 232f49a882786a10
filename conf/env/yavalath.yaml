# Four stones in a line win, but three lose.
name: yavalath
swap: true  # the second player may take over the first stone in place of moving
