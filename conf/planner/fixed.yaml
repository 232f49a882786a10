# The same mix of actions in every state of a simultaneous game.
name: fixed
policy: null  # an action's name, or a probability per action; null is always the first action
