"""A snapshot as modules and resource blocks. A directory is parsed when it is first asked about."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from msgspec.structs import replace

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import module_key, module_path
from tfwatch.plans.blocks import Attribute, Block, is_override, parse_file
from tfwatch.plans.expressions import Expression, Line
from tfwatch.plans.hcl import parse_template
from tfwatch.plans.model import Change
from tfwatch.plans.snapshot import DOWNLOADS, Snapshot, is_module_file, plain
from tfwatch.plans.values import ValuePath

_META = ("count", "for_each", "depends_on", "provider", "lifecycle", "provisioner", "connection")
_MAX_BLOCK_DEPTH = 50


@dataclass
class Module:
    """One directory's declarations, with its override files applied."""

    directory: str
    blocks: dict[tuple[str, ...], Block] = field(default_factory=dict)  # By type and labels.
    locals: dict[str, Attribute] = field(default_factory=dict)

    @property
    def downloaded(self) -> bool:
        return self.directory.startswith(DOWNLOADS)

    def add(self, block: Block) -> None:
        if block.type == "locals":
            self.locals |= block.attributes
            return
        alias = block.attributes.get("alias") if block.type == "provider" else None
        key = (block.type, *block.labels, *([str(alias.literal)] if alias else []))
        self.blocks[key] = _overridden(self.blocks[key], block) if key in self.blocks else block


def _overridden(base: Block, override: Block) -> Block:
    """Nested blocks are replaced by type, except that `lifecycle` is merged argument by argument."""
    replaced = {block.makes for block in override.blocks} | set(override.attributes)
    blocks = [block for block in base.blocks if block.makes not in replaced]
    for block in override.blocks:
        earlier = base.nested("lifecycle") if block.type == "lifecycle" else None
        blocks.append(_merged_lifecycle(earlier, block) if earlier else block)
    return replace(base, attributes={**base.attributes, **override.attributes}, blocks=tuple(blocks))


def _merged_lifecycle(base: Block, override: Block) -> Block:
    """An empty list overrides nothing."""
    given = {
        name: new for name, new in override.attributes.items() if ast.bare(new.expression) != ast.Tuple(())
    }
    return replace(base, attributes={**base.attributes, **given})


@dataclass(frozen=True)
class ResourceBlock:
    """A `resource` or `data` block."""

    block: Block
    module: Module
    calls: int  # How many module calls share the block.

    @cached_property
    def arguments(self) -> Mapping[str, Expression]:
        return {name: value for name, value in arguments(self.block).items() if name not in _META}

    def lifecycle(self, name: str) -> Attribute | None:
        lifecycle = self.block.nested("lifecycle")
        return lifecycle.attributes.get(name) if lifecycle else None

    @cached_property
    def ignore_changes(self) -> tuple[ValuePath, ...]:
        """`all` is the empty path, which covers everything."""
        if not (attribute := self.lifecycle("ignore_changes")):
            return ()
        paths = [ast.static_path(item) for item in ast.elements(attribute.expression)]
        if ast.static_path(attribute.expression) == ("all",) or ("*",) in paths:
            return ((),)
        return tuple(path for path in paths if path)


def arguments(block: Block, depth: int = 0) -> dict[str, Expression]:
    """A block's body as the plan shows it: nested blocks of one type, dynamic or not, make one list."""
    lists = defaultdict(list)
    for nested in block.blocks:
        lists[nested.makes].append((nested.line, _block_list(nested, depth + 1)))
    body: dict[str, Expression] = {name: attribute.expression for name, attribute in block.attributes.items()}
    for name, found in lists.items():
        line = found[0][0]
        body[name] = ast.Located(ast.Call("concat", tuple(items for _, items in found), line), line)
    return body


def _block_list(block: Block, depth: int) -> Expression:
    content = block.nested("content") if block.type == "dynamic" else block
    if content is None or depth > _MAX_BLOCK_DEPTH:
        return ast.Unparsed()
    body = ast.Object(tuple((ast.Literal(name), value) for name, value in arguments(content, depth).items()))
    if block.type != "dynamic":
        return ast.Tuple((body,))
    if "for_each" not in block.attributes:
        return ast.Unparsed()
    iterator = (
        ast.static_path(block.attributes["iterator"].expression) if "iterator" in block.attributes else ()
    )
    name = str(iterator[0]) if iterator else block.makes
    return ast.Loop((name,), block.attributes["for_each"].expression, body, dynamic=True)


@lru_cache(maxsize=4096)
def _module_key(address: str) -> str:
    return module_key(module_path(address))


class Source:
    def __init__(self, snapshot: Snapshot | None, *, tofu_files: bool = True) -> None:
        self._tofu_files = tofu_files
        self.snapshot = snapshot or Snapshot({}, {})
        self.unparsed: list[str] = []  # Files met so far that have a syntax error.
        self._calls = Counter(self.snapshot.modules.values())
        self._modules: dict[str, Module] = {}
        self._resources: dict[tuple[str, ...], ResourceBlock | None] = {}
        self._templates: dict[str, Expression] = {}

    def module(self, key: str) -> Module | None:
        directory = self.snapshot.modules.get(key)
        if directory is not None and directory not in self._modules:
            self._modules[directory] = self._parse(directory)
        return None if directory is None else self._modules[directory]

    def resource(self, change: Change) -> ResourceBlock | None:
        """The block that a resource instance comes from."""
        key = (_module_key(change.module_address), change.mode, change.type, change.name)
        if key not in self._resources:
            module, kind = self.module(key[0]), "data" if change.mode == "data" else "resource"
            block = module.blocks.get((kind, change.type, change.name)) if module else None
            found = ResourceBlock(block, module, self._calls[module.directory]) if module and block else None
            self._resources[key] = found
        return self._resources[key]

    def template(self, path: str) -> Expression:
        if path not in self._templates:
            text = self.snapshot.files.get(path)
            self._templates[path] = (
                ast.Unparsed() if text is None else parse_template(plain(text), Line(path, 1))
            )
        return self._templates[path]

    @cached_property
    def _directories(self) -> Mapping[str, list[str]]:
        directories = defaultdict(list)
        for path in sorted(self.snapshot.files, key=lambda path: (is_override(path), path)):
            directory, name = posixpath.split(path)
            if is_module_file(name) and self._is_loaded(path):
                directories[directory or "."].append(path)
        return directories

    def _is_loaded(self, path: str) -> bool:
        """OpenTofu takes a .tofu file in place of its .tf twin. Terraform does not see it."""
        native = path.removesuffix(".json")
        if native.endswith(".tofu"):
            return self._tofu_files
        twin = native.removesuffix(".tf") + ".tofu" + path.removeprefix(native)
        return not (self._tofu_files and twin in self.snapshot.files)

    def _parse(self, directory: str) -> Module:
        module = Module(directory)
        for path in self._directories.get(directory, ()):
            parsed = parse_file(path, self.snapshot.files[path])
            if not parsed.intact:
                self.unparsed.append(path)
                if is_override(path):  # It could have replaced anything.
                    return Module(directory)
            for block in parsed.blocks:
                module.add(block)
        return module
