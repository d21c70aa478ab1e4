"""The value comes from a data source that is only read during the apply."""

from tfwatch.diagnosis.case import Case


def waits_for_nothing(case: Case) -> str | None:
    """A read that waits for a change has taken that change's verdict before any sign is tried."""
    for origin in case.value.origins if case.value.unknown else ():
        if (upstream := case.context.changing(origin.name)) and upstream.mode == "data":
            return (
                f"comes from {origin.name}, which is read only during the apply though it waits for no change"
            )
    return None


SIGNS = (waits_for_nothing,)
