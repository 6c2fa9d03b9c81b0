"""A model-written solution: a policy as a matrix, and the textbook's test for stopping."""

import numpy as np


def evaluate_policy(model, policy):
    choice = np.eye(model.R.shape[1])[policy]
    P = np.einsum("sa,sat->st", choice, model.P)
    return np.linalg.inv(np.eye(len(P)) - model.discount * P) @ (choice * model.R).sum(axis=1)


def policy_iteration(model):
    policy, previous = np.zeros(len(model.R), int), None
    while not np.array_equal(policy, previous):
        V = evaluate_policy(model, policy)
        previous, policy = policy, np.argmax(model.R + model.discount * model.P.dot(V), axis=1)
    return [V, policy]
