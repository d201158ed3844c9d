"""The choices in fusing a sensor's readings."""

from dataclasses import dataclass

from ..errors import KinemimeError, suggest

FILTERS = ("vqf", "vqf-causal", "kalman", "complementary")


@dataclass(frozen=True, kw_only=True)
class FusionSettings:
    filter: str = "vqf"
    use_magnetometer: bool = True

    def __post_init__(self) -> None:
        if self.filter not in FILTERS:
            raise KinemimeError(f"There is no filter {self.filter!r}. {suggest('', FILTERS)}")
