# Tuned on Breakout.
when: {name: gymnasium, id: '*MinAtar/*'}
steps: 5e5
worlds: 32
batch_size: 128
target_updates: 200
