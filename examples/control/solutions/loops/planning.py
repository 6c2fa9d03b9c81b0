"""A model-written solution: sweeps in plain Python, and a switch only for a clear gain."""


def backup(model, V, s, a):
    onward = sum(p * v for p, v in zip(model.P[s, a].tolist(), V, strict=True) if p)
    return float(model.R[s, a]) + model.discount * onward


def evaluate_policy(model, policy):
    V = [0.0] * len(policy)
    change = 1
    while change >= 1e-7:
        change = 0
        for s in reversed(range(len(V))):
            new = backup(model, V, s, policy[s])
            change = max(change, abs(new - V[s]))
            V[s] = new
    return V


def policy_iteration(model):
    states, actions = model.R.shape
    policy = [actions - 1] * states
    while True:
        V = evaluate_policy(model, policy)
        stable = True
        for s in range(states):
            for a in range(actions):
                if backup(model, V, s, a) > backup(model, V, s, policy[s]) + 1e-9:
                    policy[s], stable = a, False
        if stable:
            return V, policy
