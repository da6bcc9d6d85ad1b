"""What the two checks of a fit find."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    """Whether the chains have converged, and what they are good for. It prints as advice."""

    text: str
    is_sound: bool
    is_reliable_for_predictions: bool
    is_reliable_for_averages: bool
    is_reliable_for_single_rows: bool

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ModelCheck:
    """Whether the model suits the data. It prints as advice."""

    text: str
    is_passed: bool

    def __repr__(self) -> str:
        return self.text
