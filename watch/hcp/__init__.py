"""Read HCP Terraform and Terraform Enterprise. `runs/polling.py` records what is read.

api, limits      GET requests, within the rate limits
documents        their answers, as small typed records
estate, listing  which workspaces the `hcp` key means
service          what is asked about one of them
latest, checkup  its latest plan, for `diff` and `fix`, and what `doctor` makes of that
steps            its runs, as a sequence of plans and applies
source           a configuration version, unpacked
"""
