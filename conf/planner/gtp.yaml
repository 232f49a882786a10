# An outside Go engine, driven by the Go Text Protocol.
name: gtp
# Split into words as a shell would, and run without one.
command: gnugo --mode gtp --chinese-rules --positional-superko --capture-all-dead
seconds: null  # whole seconds a move, told to the engine; null leaves its own settings
timeout: 60  # an engine that takes this many seconds longer over an answer has stalled
