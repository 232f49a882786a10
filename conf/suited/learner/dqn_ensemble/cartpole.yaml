# The cart drifts off the track only slowly, so the values must look far ahead.
when: {name: gymnasium, id: CartPole-*}
steps: 6e4
discount: 0.995
n_step: 16
reward_scale: 0.05
target_updates: 50
