"""What the drill stages: incidents that must alert, and routine that must not."""

from . import failing, routine, waiting
from .staging import Scene

SCENES: dict[str, Scene] = {
    scene.name: scene
    for module in (failing, waiting, routine)
    for scene in vars(module).values()
    if isinstance(scene, Scene)
}

__all__ = ["SCENES", "Scene"]
