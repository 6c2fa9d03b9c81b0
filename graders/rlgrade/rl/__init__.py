"""The kit for assignments on reinforcement learning. docs/rl-kit.md lists what is here.

The modules of this folder go to students. The package `cases` never does, so none may import it.
"""
