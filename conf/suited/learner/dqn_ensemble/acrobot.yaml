when: {name: gymnasium, id: Acrobot-*}
steps: 8e4
n_step: 5
reward_scale: 0.1
