# List every state from the rules, and solve them exactly.
name: value_iteration
