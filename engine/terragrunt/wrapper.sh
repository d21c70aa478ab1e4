#!/bin/sh
# Terragrunt is given this as its engine, so it stands before every call, for dependencies too.
#
# Terragrunt copies the lock file back into the user's unit after each `init`, and no flag stops that. So this
# puts the lock file aside until the next command. It also brings in local state from the user's own cache,
# and drops those `extra_arguments` that would write or change the question.

notes=${0%/*}
. "$notes/settings" # Sets engine, downloads, copy, python and no_lock.

lock=.terraform.lock.hcl
aside=.terraform.lock.aside
record=${TF_DATA_DIR:-.terraform}/terraform.tfstate
here=$(pwd -P)
value_follows=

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

# `init` creates the HCP Terraform workspace that a block names. hcp.py says how it is looked up.
require_hcp_workspace() {
  grep -Eqs '"remote"|"cloud"|cloud[[:space:]]*[{]' ./*.tf ./*.tofu ./*.tf.json ./*.tofu.json || return 0
  lookup=$here/.tfwatch-lookup
  rm -rf "$lookup"
  wanted=$("$python" -P -m tfwatch.engine.hcp "$lookup" $TF_CLI_ARGS_init "$@") || exit
  [ "$wanted" ] || return 0
  workspaces=$(
    cd "$lookup" || exit
    unset TF_CLI_ARGS TF_CLI_ARGS_init
    export TF_DATA_DIR="$lookup" TF_WORKSPACE=default
    said=$("$engine" init -input=false -no-color 2>&1)
    [ -f terraform.tfstate ] || { echo "$said" >&2; exit 1; }
    "$engine" workspace list
  ) || exit
  echo "$workspaces" | grep -qxF -e "  ${wanted#* }" ||
    fail "There is no HCP Terraform workspace ${wanted%% *}"
}

# A remote state that is named after the unit's absolute path is another in a copy, and `init` may create it.
require_same_state() {
  [ "$copy" ] || return 0
  ! grep -qs 'backend *"local"' ./*.tf || return 0
  naming=$({ printf '%s\n' "$@"; cat ./*.tf 2>/dev/null | sed -n '/backend *"/,/^ *}/p'; } |
    grep -E '(key|prefix|path|name|address|suffix) *=')
  case $naming in *"${copy#/}"*) fail "The state is named after an absolute path, which differs in a copy" ;; esac
}

# Another unit's lock file may refuse a shared provider, yet accept a download.
initialise() {
  "$engine" "$@" || { [ "$foreign_lock" ] && TF_PLUGIN_CACHE_DIR= "$engine" "$@"; }
}

# The engines take a flag with one dash or two, and with or without a value.
is_dropped() {
  flag=${1%%=*}
  case $flag in --*) flag=${flag#-} ;; esac
  case $flag in
    -destroy | -refresh-only | -refresh | -generate-config-out) ;;
    -lock | -lockfile | -upgrade | -force-copy | -migrate-state) ;;
    *) return 1 ;;
  esac
}

# Call it on each argument in order: the value of a dropped flag may be the next one.
keep() {
  if [ "$value_follows" ]; then value_follows= && return 1; fi
  is_dropped "$1" || return 0
  case $1 in *-lockfile | *-generate-config-out) value_follows=yes ;; esac
  return 1
}

# Print what may stay of TF_CLI_ARGS, which `env_vars` can set. The engine splits it as a shell would.
filtered() {
  set -f
  kept= dropped=
  for word in $1; do
    case $word in \"*\" | \'*\') bare=${word#?} && bare=${bare%?} ;; *) bare=$word ;; esac
    if keep "$bare"; then kept="$kept $word"; else dropped=yes; fi
  done
  if [ "$dropped" ]; then printf %s "$kept"; else printf %s "$1"; fi
}

case $1:$here in
  -version:* | --version:* | version:*) exec "$engine" "$@" ;;
  *:"$downloads"/*) ;;
  *) fail "Terragrunt ran outside its download folder" ;;
esac
for argument do
  shift
  if keep "$argument"; then set -- "$@" "$argument"; fi
done
TF_CLI_ARGS=$(filtered "$TF_CLI_ARGS")
TF_CLI_ARGS_init=$(filtered "$TF_CLI_ARGS_init")
TF_CLI_ARGS_plan=$(filtered "$TF_CLI_ARGS_plan")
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
    require_same_state "$@"
    require_hcp_workspace "$@"
    if [ "$TF_WORKSPACE" ]; then
      (unset TF_WORKSPACE; initialise "$@")
      bring_state
      require_workspace
      # Consul locks a named workspace whatever -lock says.
      if grep -qs '"type": *"consul"' "$record"; then
        rm "$record"
        set -- "$@" -backend-config=lock=false
      fi
    fi
    initialise "$@"
    ;;
  plan | output | state)
    bring_state
    [ -z "$TF_WORKSPACE" ] || require_workspace
    [ "$1" = plan ] || exec "$engine" "$@"
    printf %s "$here" > "$notes/working_dir"
    # The engine then refuses to plan remotely, which would leave a run. See hcp.py.
    if grep -Eqs '"type": *"(cloud|remote)"' "$record"; then set -- "$@" -parallelism=9; fi
    exec "$engine" "$@" -lock=false
    ;;
  *) exec "$engine" "$@" ;;
esac
