# Five stones in a line win, and surrounded groups are captured.
name: pentalath
