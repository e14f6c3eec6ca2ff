"""The model's server. It learns how much water condenses, and then answers."""

from pathlib import Path

import numpy as np
import prmi
from numpy.typing import NDArray

surrogate = prmi.load(Path(__file__).with_name("surrogate.sidl")).surrogate

Array = NDArray[np.float64]
WARMING = 2.5  # K, for each g/kg that condenses
NEURONS, LESSONS = 40, 2000


def saturation(temperature: Array) -> Array:
    """The most vapour that air can hold."""
    return 3.8 * np.exp(17.27 * (temperature - 273.15) / (temperature - 35.85))


def condense_slowly(temperature: Array, vapour: Array) -> Array:
    """The physics. Condensing warms the air, which then holds more, so it takes many rounds to settle."""
    water = np.zeros_like(vapour)
    for _ in range(100):
        water += 0.1 * (vapour - water - saturation(temperature + WARMING * water))
    return water


class Network(surrogate.Network):
    """One hidden layer, with random weights. Only the output's weights are learnt, by least squares."""

    def __init__(self) -> None:
        random = np.random.default_rng(1)  # the same network on every rank
        self.weights, self.biases = random.normal(0, 0.6, (2, NEURONS)), random.normal(0, 1, NEURONS)
        temperature = random.uniform(260, 305, LESSONS)
        vapour = saturation(temperature) + random.uniform(0, 2, LESSONS)
        answers = condense_slowly(temperature, vapour)
        self.output = np.linalg.lstsq(self.hidden(temperature, vapour), answers, rcond=1e-8)[0]

    def hidden(self, temperature: Array, vapour: Array) -> Array:
        inputs = np.column_stack([(temperature - 283) / 22, vapour - saturation(temperature) - 1])
        return np.tanh(inputs @ self.weights + self.biases)

    def condense(self, temperature: Array, vapour: Array) -> Array:
        return self.hidden(temperature, vapour) @ self.output


prmi.publish(Network(), "network")
prmi.serve(clients=1)
