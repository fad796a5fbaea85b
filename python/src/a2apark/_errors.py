class ParkError(Exception):
    """What a2apark refused or could not do. The message names the cause."""


class BadRide(ParkError):
    """A ride that cannot be found or loaded, or whose own code faulted."""


class BadAction(ParkError):
    """What is no action at all. It uses no step. An unknown tool or a wrong argument is an action, and the ride answers it."""


class EpisodeOver(ParkError):
    """A step in an episode that has ended, or was never begun."""


class ProcessDied(ParkError):
    """The a2apark process has gone, with its open episodes. The next reset starts another."""
