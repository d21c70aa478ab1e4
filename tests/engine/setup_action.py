"""A stand-in for the wrapper that setup-terraform and setup-opentofu install in the engine's place.

Both pass the output on, copy it to the step's outputs, and turn exit code 2 into 0. OpenTofu's, like
Terraform's before version 3, also echoes the command and repeats the output as debug lines.
"""

import os
import subprocess
import sys
import uuid
from pathlib import Path


def install(engine, folder):
    wrapper = folder / engine.name
    folder.mkdir()
    wrapper.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" "{engine}" "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


def command(name, text):
    print(f"::{name}::" + text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def set_output(name, text):
    if file := os.environ.get("GITHUB_OUTPUT"):
        delimiter = f"ghadelimiter_{uuid.uuid4()}"
        with Path(file).open("r+") as outputs:  # It refuses a file that is not there.
            outputs.seek(0, os.SEEK_END)
            outputs.write(f"{name}<<{delimiter}\n{text}\n{delimiter}\n")
    else:
        print()
        command(f"set-output name={name}", text)


def main(args):
    chatty = args[0].endswith("tofu")
    if chatty:
        print(f"[command]{' '.join(args)}")
    done = subprocess.run(args, capture_output=True, text=True)
    sys.stdout.write(done.stdout)
    sys.stderr.write(done.stderr)
    results = {"stdout": done.stdout, "stderr": done.stderr, "exitcode": str(done.returncode)}
    if chatty:
        for name, text in results.items():
            command("debug", f"{name}: {text}")
    for name, text in results.items():
        set_output(name, text)
    if done.returncode not in (0, 2):
        command("error", f"The engine exited with code {done.returncode}.")
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
