"""Entry points: the command line, the window, recording and benchmarking."""
