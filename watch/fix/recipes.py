"""The edits that a known issue's `patch` stands for."""

from tfwatch.diagnosis.known_issues.catalog import Recipe
from tfwatch.plans.blocks import Block
from tfwatch.plans.snapshot import in_download
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.terragrunt.unit import UNIT_FILE
from tfwatch.watch.fix.rewrites import Way
from tfwatch.watch.fix.scratch import ScratchCopy


def argument_edits(copy: ScratchCopy, resource: ResourceBlock, recipe: Recipe) -> list[Way]:
    if recipe.on_module and copy.source.snapshot.unit and not in_download(f"{resource.module.directory}/"):
        return _input_edits(copy, recipe)
    block = _call(copy, resource) if recipe.on_module else resource.block
    if block is None or (file := copy.file(block.line.file)) is None:
        return []
    node = file.at(block.span)
    removed = [file.remove(argument) for name in recipe.unset for argument in file.arguments(node, name)]
    always = (*removed, *file.assign(node, recipe.set))
    renamed = [
        file.rename(argument, new)
        for old, new in recipe.rename.items()
        for argument in file.arguments(node, old)
    ]
    # Of several nested blocks, all may have the wrong argument, or only one.
    ways = [(*always, *renamed), *((*always, one) for one in renamed)]
    return [way for way in dict.fromkeys(ways) if way]


def _input_edits(copy: ScratchCopy, recipe: Recipe) -> list[Way]:
    """A unit is the call of its `source`."""
    file = copy.file(UNIT_FILE)
    return [tuple(file.assign_keys("inputs", recipe.set))] if file and recipe.set else []


def _call(copy: ScratchCopy, resource: ResourceBlock) -> Block | None:
    """The one that downloads the resource's module."""
    download = in_download(f"{resource.module.directory}/")
    caller, _, name = download.key.rpartition(".") if download else ("", "", "")
    module = copy.source.module(caller)
    return module.blocks.get(("module", name)) if module else None
