# The king runs for the edge, and the attackers try to take him.
name: tablut
