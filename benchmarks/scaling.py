"""Ten times the work. Start-up flatters the ratio, so it is also given net of a one-resource plan."""

from functools import partial

from benchmarks.measure import bar, interleaved
from tests.support.cli import TFWATCH
from tests.support.plans import change, plan_json
from tests.support.stacks import write


def resource(number, value="timestamp()"):
    return f'resource "thing" "r{number}" {{\n  size = {value}\n}}\n'


def stamped(count):
    return [change(f"thing.r{number}", unknown=["size"]) for number in range(count)]


def changing(count):
    return count, {"main.tf": "".join(map(resource, range(count)))}


def cascade(count):
    links = (resource(number, f"thing.r{number - 1}.id") for number in range(1, count))
    return count, {"main.tf": resource(0) + "".join(links)}


def files(count):
    """Each has one changing resource among ten."""
    return count, {
        f"f{n}.tf": resource(n) + "".join(resource(f"{n}_{k}", 1) for k in range(9)) for n in range(count)
    }


def groups(count):
    """Each group filters every user, and one resource beside them is a phantom."""
    users = [{"name": f"u{number}", "group": f"g{number}"} for number in range(count)]
    source = """
variable "users" { type = list(object({ name = string, group = string })) }
resource "thing" "group" {
  for_each = toset(var.users[*].group)
  size     = [for user in var.users : user.name if user.group == each.key]
}
"""
    updates = [change(f'thing.group["{user["group"]}"]', index=user["group"]) for user in users]
    plan = plan_json(*updates, *stamped(1), variables={"users": {"value": users}})
    return 1, {"main.tf": source + resource(0), "plan.json": plan.decode()}


def write_plan(folder, size, shape=changing):
    """Writes plan.json and its source into the folder, and says how many phantoms it holds."""
    count, source = shape(size)
    write(folder, {"plan.json": plan_json(*stamped(count)).decode()} | source)
    return count


def ingest(name, number):
    options = ["--home", f"homes/{name}-{number}", "-w", "w", "--source", name]
    return [TFWATCH, "ingest", f"{name}/plan.json", *options]


def run(cli):
    for shape, small in ((changing, 1000), (cascade, 1000), (files, 100), (groups, 100)):
        commands = {}
        for size in (1, small, small * 10):
            name = f"{shape.__name__}-{size}"
            count = write_plan(cli.folder / name, size, shape)
            commands[name] = partial(ingest, name)
        least, less, more = interleaved(cli, commands, 3).values()
        findings = cli.json("--home", f"homes/{name}-0", "status")["findings"]
        assert sum(finding["verdict"] == "phantom" for finding in findings) == count
        for what, field in (("CPU", "cpu"), ("memory", "megabytes")):
            floor, once, tenfold = (getattr(each, field) for each in (least, less, more))
            net = (tenfold - floor) / (once - floor)
            bar(f"{shape.__name__}, {what} (net of start-up: {net:.1f})", tenfold / once, 12)
