"""The environment that a program is started in."""

import os

# tfwatch's own settings, and whatever would change what is planned, log secrets or redirect the engine.
WITHHELD_PREFIXES = ("TFWATCH_", "TF_CLI_ARGS", "TF_LOG")
WITHHELD = {
    "TF_DATA_DIR",
    "TF_INPUT",
    "TF_PLUGIN_CACHE_DIR",
    "TF_REATTACH_PROVIDERS",
    "TF_TEMP_LOG_PATH",
    "TF_WORKSPACE",
}


def inherited() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name not in WITHHELD and not name.startswith(WITHHELD_PREFIXES)
    }
