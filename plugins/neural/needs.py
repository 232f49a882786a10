"""What the learners and their agents ask of an environment."""

from framework.needs import LISTED_ACTIONS, OBSERVATIONS, ONE_PLAYER

NEEDS = (ONE_PLAYER, LISTED_ACTIONS, OBSERVATIONS)
