# Null slots let env=maze work; the + of +env=maze is dropped before Hydra reads it.
defaults:
  - _self_
  - plugin_settings  # the keys that plugins add
  - env: null
  - planner: null
  - learner: null
  - planner@opponent: null
  - learner@opponent: null
  - evaluator: null
  - experiment: null
  - override hydra/job_logging: disabled
  - override hydra/hydra_logging: disabled

seed: 0
workers: null  # threads for evaluation; null is one per core. Results do not depend on it.
agent: null  # the folder of an earlier run, in place of a planner or a learner
resume: null  # the folder of a stopped run or sweep, to carry it on
accept_changes: false  # resume although the config, an input or the rules have changed
checkpoint_seconds: 60
checked: false  # check every call of compiled rules; slower, with the same results

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}_sweep
  output_subdir: null  # a run writes its own config.yaml, checked and resolved
  job:
    name: playout
    chdir: false
  help:
    template: |-
      usage: python -m framework +env=NAME +planner=NAME [KEY=VALUE ...] [-m]

      Choose from these groups:

      $APP_CONFIG_GROUPS
      Set any of these keys. Name a group's option before --help to see its keys too.

      $CONFIG
      --hydra-help lists Hydra's own flags.
