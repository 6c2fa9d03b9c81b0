"""The kit for assignments on reinforcement learning. docs/rl-kit.md lists what is here.

The modules of this folder go to students. The packages `cases` and `views` never do, so none may
import them.
"""
