"""What an overlay is made of: engines, their wiring, and the board. It needs no tool."""

from .engine import ClockCheck, Cost, Engine, Stage
from .netlist import Netlist
from .socket import Socket

__all__ = ["ClockCheck", "Cost", "Engine", "Netlist", "Socket", "Stage"]
