"""10,000 workspaces with 20,000 findings, on SQLite and on PostgreSQL with workers, beside the release."""

from benchmarks.fleet.chores import first_start, idle_prune, minute_without_workers
from benchmarks.fleet.estate import FINDINGS_EACH, Estate
from benchmarks.fleet.rounds import whole_round
from benchmarks.fleet.scrapes import scrapes
from benchmarks.measure import bar, cost
from benchmarks.release import COMMIT, released
from benchmarks.scaling import write_plan
from tests.support.cli import TFWATCH
from tests.support.postgres import postgres

SECONDS_TO_STOP = 10  # A third of the time that Kubernetes allows by default.


def run(cli, size=10_000):
    estate = Estate(cli.folder, size)
    versions = {"released": released(cli.folder), "now": {}}
    print(f"  {size:,} workspaces, {size * FINDINGS_EACH:,} findings. The release is {COMMIT}.")

    def both(name, server=None, size=None):
        return [estate.install(f"{name}-{version}", env, server, size) for version, env in versions.items()]

    few = max(size // 50, 50)
    print("SQLite")
    on_one_database(both("sqlite"), both("sqlite-few", size=few))
    print("PostgreSQL with workers")
    with postgres() as server:
        on_one_database(both("postgresql", server), both("postgresql-few", server, few), server)
        without_workers(both("waiting", server, size * 3 // 20), server)
    print("One plan")
    large_plan(both("ingest"), size * 2)


def compare(what, unit, old, new, most=None):
    print(f"  {what}: released {old:,.2f} {unit}, now {new:,.2f} {unit}", flush=True)
    if most:
        bar(f"{what}, against the release", new / old, most)


def on_one_database(many, few, server=None):
    old, new = many
    compare("first start", "CPU s", *map(first_start, many), 1 / 6)

    old_few, new_few = (whole_round(each, server) for each in few)
    whole = whole_round(new, server)
    old.seed()
    for who, milliseconds in whole.items():
        compare(f"a run among {len(few[0].workspaces):,}, in {who}", "CPU ms", old_few[who], new_few[who])
        print(f"  a run among {len(new.workspaces):,}, in {who}: now {milliseconds:.2f} CPU ms")
    bar("a run, among many against among few", sum(whole.values()) / sum(new_few.values()), 1.5)

    compare("a prune with nothing to prune", "CPU s", *map(idle_prune, many), 1 / 30)

    before, after = map(scrapes, many)
    compare("the first scrape", "CPU s", before.first_cpu, after.first_cpu)
    compare("a scrape after a minute of runs", "CPU s", before.next_cpu, after.next_cpu, 1 / 5)
    compare("peak after one scrape", "MB", before.first_megabytes, after.first_megabytes)
    compare("seven scrapes, six abandoned", "CPU s", before.pile_cpu, after.pile_cpu)
    compare("peak after those", "MB", before.pile_megabytes, after.pile_megabytes)
    bar("that peak, against the peak after one", after.pile_megabytes / after.first_megabytes, 1.2)
    compare("SIGTERM after six abandoned scrapes", "s", before.seconds_to_stop, after.seconds_to_stop)
    bar("seconds to stop", after.seconds_to_stop, SECONDS_TO_STOP)


def without_workers(installations, server):
    what = f"a minute with {len(installations[0].workspaces):,} jobs waiting"
    seconds, transactions = zip(*minute_without_workers(server, installations), strict=True)
    compare(f"{what}, CPU", "s", *seconds, 1 / 10)
    compare(f"{what}, transactions", "in all", *transactions, 1 / 10)


def large_plan(installations, changes):
    def ingest(installation):
        write_plan(installation.cli.folder / "stack", changes)
        spent = cost(installation.cli, [TFWATCH, "ingest", "stack/plan.json", "-w", "w", "--source", "stack"])
        assert installation.count("finding") == changes
        return spent

    old, new = map(ingest, installations)
    compare(f"ingest of {changes:,} changes, CPU", "s", old.cpu, new.cpu, 1 / 2)
    compare(f"ingest of {changes:,} changes, peak", "MB", old.megabytes, new.megabytes, 1 / 2)
