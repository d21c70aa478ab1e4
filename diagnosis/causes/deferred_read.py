"""The value comes from a data source that is only read during the apply."""

from tfwatch.diagnosis.case import Case, Sign


def waits_for_nothing(case: Case) -> Sign | None:
    """A read that waits for a change has taken that change's verdict before any sign is tried."""
    if not case.value.unknown:
        return None
    for origin in case.value.origins:
        upstream = case.context.changing(origin.name)
        if upstream and upstream.mode == "data":
            return Sign(
                f"comes from {origin.name}, which is read only during the apply though it waits for no change"
            )
    return None


SIGNS = (waits_for_nothing,)
