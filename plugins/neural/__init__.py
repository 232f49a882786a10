"""What neural learners share: the Lightning loop, a network's file, and the choice of hardware."""

from typing import TYPE_CHECKING

from framework import lazy_exports

if TYPE_CHECKING:
    from .files import read_network, write_network
    from .loop import SlicedModule
    from .options import HardwareOptions, check_memory
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["HardwareOptions", "SlicedModule", "check_memory", "read_network", "write_network"]
