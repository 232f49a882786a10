# Go in which the first capture wins.
name: atari_go
size: 9  # 2 to 20
