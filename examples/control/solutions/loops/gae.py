"""A model-written solution: the sum as it is defined, forwards from each step."""


def advantages(rewards, values, ends, discount, lam):
    rewards, values, ends = rewards.tolist(), values.tolist(), ends.tolist()
    result = []
    for t in range(len(rewards)):
        total = 0
        for k in range(t, len(rewards)):
            onward = 0 if ends[k] else discount * values[k + 1]
            total += (discount * lam) ** (k - t) * (rewards[k] + onward - values[k])
            if ends[k]:
                break
        result.append(total)
    return result
