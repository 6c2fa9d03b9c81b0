"""Probes of part 8."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import State
from rlgrade import Label, Labelled, plain
from rlgrade.probe.unchanged import ChangedArgument
from rlgrade.rl import networks
from rlgrade.rl.agents import Script, Setup, play
from rlgrade.spec.answers import spell, wrong_form


def loss_and_gradient(
    loss_function: Any, logits: np.ndarray, actions: list[int], **weights: np.ndarray
) -> Labelled:
    """Call the loss on these as tensors, and differentiate it with respect to the logits."""
    import torch

    leaf = networks.tensor(logits).requires_grad_()
    args = dict(logits=leaf.clone(), actions=torch.tensor(actions))
    args |= {key: networks.tensor(value) for key, value in weights.items()}
    before = {key: value.detach().clone() for key, value in args.items()}
    loss = loss_function(*args.values())
    for key, value in args.items():
        if not torch.equal(value, before[key]):
            raise ChangedArgument(key)
    if not isinstance(loss, torch.Tensor):
        raise wrong_form("a tensor that is part of the graph", loss)
    if loss.requires_grad:
        loss.sum().backward()
    gradient = "none: the loss is cut off from the logits" if leaf.grad is None else leaf.grad
    return Labelled(loss=loss, gradient=gradient)


def read_pi(agent: Any, setup: Setup, state: State) -> list[Any]:
    """List the chances that `pi` gives, in the order of the actions."""
    found = agent.pi(state)
    actions = sorted(map(spell, setup.actions))
    if not (isinstance(found, dict) and sorted(map(spell, found)) == actions):
        raise wrong_form("a dict from each action to its chance", found, f"pi({state!r})")
    return [found[action] for action in setup.actions]


def policy(agent_class: Any, setup: Setup) -> Labelled:
    """Build an agent, and read phi and pi for each state."""
    agent, _ = setup.build(agent_class, np.random.default_rng(0))
    answer = Labelled()
    for state in setup.states:
        answer[Label(f"phi({state!r})", subject="phi")] = agent.phi(state)
    for state in setup.states:
        answer[Label(f"pi({state!r})", subject="pi")] = read_pi(agent, setup, state)
    return answer


def choices(agent_class: Any, setup: Setup, rng: Any) -> Iterator[str]:
    """Call get_action again and again in the last state, after once in the first."""
    import torch

    agent, _ = setup.build(agent_class, rng)
    # The agent may draw with torch instead, which then follows the same seed.
    torch.default_generator.manual_seed(rng.bit_generator.seed_seq.entropy)
    agent.begin_episode()
    agent.get_action(setup.states[0])
    while True:
        yield spell(agent.get_action(setup.states[-1]))


def acting_and_learning(agent_class: Any, setup: Setup, episodes: Script, tries: int) -> Labelled:
    """Ask for an action before each feedback, but feed the script's. Then ask `tries` times."""
    first = setup.states[0]
    for moment in play(agent_class, setup, episodes):
        moment.agent.get_action(first)
        chances = plain(read_pi(moment.agent, setup, first))
    moment.agent.begin_episode()
    played = sorted({spell(moment.agent.get_action(first)) for _ in range(tries)})
    return Labelled(
        {
            "parameters": networks.parameters(moment.model),
            Label("pi after learning", subject="pi"): chances,
            Label("actions played after learning", subject="actions played"): ", ".join(played),
        }
    )
