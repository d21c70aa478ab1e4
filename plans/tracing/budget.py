"""Limits on the work of tracing, in steps: one for each expression evaluated and each member visited."""

_QUICK = 50_000
_FOR_EACH_VALUE = 20_000
_AFTER_A_FAILURE = 1_000
_RESERVE = 80_000
_RESERVE_FOR_EACH_RESOURCE = 100  # Large collections come with large plans.


class ExhaustedError(Exception):
    pass


class QuickBudget:
    """For the first look at a plan's values. Once it is spent, a loop is followed once for all members."""

    def __init__(self) -> None:
        self.refused = False
        self._left = _QUICK

    def affords(self, steps: int) -> bool:
        self._left -= steps
        affordable = self._left > 0 or steps <= 1
        self.refused |= not affordable
        return affordable


class ValueBudget:
    """For a second look. Each value has steps that no other can use up, and then draws on a reserve."""

    def __init__(self, resources: int = 0) -> None:
        self._allowance = self._left = _FOR_EACH_VALUE
        self._reserve = _RESERVE + resources * _RESERVE_FOR_EACH_RESOURCE

    def renew(self) -> None:
        self._left = self._allowance

    def affords(self, steps: int) -> bool:
        """It never refuses but raises, so nothing that was cut short is remembered for other values."""
        self._left -= steps
        if self._left < 0:
            self._reserve += self._left
            self._left = 0
            if self._reserve < 0:
                self._allowance = _AFTER_A_FAILURE  # A source that is too costly once tends to be so often.
                raise ExhaustedError
        return True
