"""The script that Terragrunt is given as its engine. It stands before every call, for dependencies too.

Terragrunt copies the lock file back into the user's unit after each `init`, and no flag stops that. So the
script puts the lock file aside until the next command. It also brings in local state from the user's own
cache, and drops those `extra_arguments` that would write or change the question.
"""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

SCRIPT = """\
lock=.terraform.lock.hcl
aside=.terraform.lock.aside
here=$(pwd -P)

fail() { echo "Error: $1" >&2; exit 1; }

bring_state() {
  for state in terraform.tfstate terraform.tfstate.d; do
    own=$notes/caches/${here#"$downloads"/}/$state
    if [ -e "$own" ]; then rm -rf $state && cp -RL "$own" . || exit; fi
  done
}

# To initialise or read a workspace can create it, and Terragrunt carries on after a dependency's failed init.
require_workspace() {
  workspaces=$("$engine" workspace list) || exit
  echo "$workspaces" | cut -c3- | grep -qxF -e "$TF_WORKSPACE" ||
    fail "Currently selected workspace $TF_WORKSPACE does not exist"
}

# Another unit's lock file may refuse a shared provider, yet accept a download.
initialise() {
  "$engine" "$@" || { [ "$foreign_lock" ] && TF_PLUGIN_CACHE_DIR= "$engine" "$@"; }
}

case $1:$here in
  -version:* | --version:* | version:*) exec "$engine" "$@" ;;
  *:"$downloads"/*) ;;
  *) fail "Terragrunt ran outside its download folder" ;;
esac
for argument do
  shift
  case $argument in
    -upgrade | -upgrade=* | -force-copy | -migrate-state | -destroy | -lock=* | -lockfile=*) ;;
    *) set -- "$@" "$argument" ;;
  esac
done
[ ! -f $aside ] || mv -f $aside $lock

case $1 in
  init)
    trap '[ ! -f $lock ] || mv -f $lock $aside' EXIT
    trap 'exit 1' INT TERM
    set -- "$@" -input=false $no_lock
    if cmp -s $lock "$notes/own.lock"; then
      rm $lock && cp "$notes/offered.lock" $lock
    elif [ -f $lock ]; then
      foreign_lock=yes
    fi
    if [ "$TF_WORKSPACE" ]; then
      (unset TF_WORKSPACE; initialise "$@")
      bring_state
      require_workspace
    fi
    initialise "$@"
    ;;
  plan | output | state)
    bring_state
    [ -z "$TF_WORKSPACE" ] || require_workspace
    [ "$1" = plan ] || exec "$engine" "$@"
    printf %s "$here" > "$notes/working_dir"
    exec "$engine" "$@" -lock=false
    ;;
  *) exec "$engine" "$@" ;;
esac
"""


@dataclass(frozen=True)
class Wrapper:
    notes: Path

    @property
    def path(self) -> Path:
        return self.notes / "engine"

    @property
    def working_dir(self) -> Path:
        """Where the plan ran."""
        return Path((self.notes / "working_dir").read_text())

    def install(self, engine: str, downloads: Path, caches: Iterable[Path], *, skip_lock: bool) -> None:
        """`caches` are the folders in users' caches, which have the same names as those in `downloads`."""
        (self.notes / "caches").mkdir(parents=True)
        for name, cache in {cache.name: cache for cache in caches}.items():
            (self.notes / "caches" / name).symlink_to(cache)
        settings: Mapping[str, str | Path] = {
            "engine": engine,
            "downloads": downloads,
            "notes": self.notes,
            "no_lock": "-lock=false" if skip_lock else "",
        }
        header = "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in settings.items())
        self.path.write_text(f"#!/bin/sh\n{header}{SCRIPT}")
        self.path.chmod(0o700)

    def swap_lock(self, own: str, offered: str) -> None:
        (self.notes / "own.lock").write_text(own, encoding="utf-8")
        (self.notes / "offered.lock").write_text(offered, encoding="utf-8")
