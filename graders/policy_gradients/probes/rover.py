"""The handout's policy on the rover, and the error in its Q̂."""

import numpy as np

ROVER_THETA = np.array([[0.3, -0.2], [0.1, 0.0], [0.0, 0.2], [-0.1, 0.1], [0.2, 0.0]])
# The one fixed Q̂ is Q^π plus this.
Q_ERROR = np.array([[0.2, -0.1], [-0.25, 0.15], [0.05, -0.2], [0.25, 0.1], [-0.15, -0.05]])
