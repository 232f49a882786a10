when: {name: maze}
steps: 2e6
hidden: [128, 128]
