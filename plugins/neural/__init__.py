"""What neural learners share: networks, replay, and the Lightning loop. It offers no component itself."""
