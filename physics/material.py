"""What an elastic body is made of."""

import math
from dataclasses import dataclass

from ..splats.errors import JellysplatError


@dataclass(frozen=True)
class Material:
    """An isotropic elastic material, in SI units."""

    young: float
    """Young's modulus, Pa."""
    poisson: float = 0.3
    density: float = 1000
    """kg/m³."""
    damping: float = 0
    """1/s: how fast velocity decays, apart from that of a free body as a whole."""

    def __post_init__(self) -> None:
        if not (0 < self.young < math.inf and 0 < self.density < math.inf):
            raise JellysplatError("a material's young and density must be positive")
        if not 0 <= self.poisson < 0.5:
            raise JellysplatError("a material's poisson must be at least 0 and under 0.5")
        if not 0 <= self.damping < math.inf:
            raise JellysplatError("a material's damping must be zero or more")

    @property
    def shear(self) -> float:
        """Lamé's μ, Pa."""
        return self.young / (2 * (1 + self.poisson))

    @property
    def wave_speed(self) -> float:
        """Of shear waves, m/s."""
        return math.sqrt(self.shear / self.density)

    @property
    def lame_ratio(self) -> float:
        """Lamé's λ over μ."""
        return 2 * self.poisson / (1 - 2 * self.poisson)


PRESETS = {
    "jelly": Material(young=400e3, poisson=0.43, damping=1.8),
    "plush": Material(young=200e3, poisson=0.47, damping=7.5),
    "rubber": Material(young=1100e3, poisson=0.4, damping=3.7),
}
"""Made for a body one metre long."""
