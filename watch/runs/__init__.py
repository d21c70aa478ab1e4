"""The write path: from a request to plan, or a plan made elsewhere, to a recorded run.

scan, jobs          what asks for a run: a command, or the daemon's queue
lock, lease         one run of a workspace at a time: on this machine, and among machines
attempt, planning   check out and plan
ingest, plan_files  or take a plan that was made elsewhere
polling, poll_log   or read the runs of a workspace on HCP Terraform
applied             which commit a reported apply was of
vetting, record     check it, diagnose it, then write it down
evidence            in between, answer what the diagnosis asks: from git history,
replanning          or by planning again
"""
