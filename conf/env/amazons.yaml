# Move a queen and shoot an arrow; whoever cannot, loses.
name: amazons
size: 10  # 4 to 15
