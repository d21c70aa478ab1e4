from itertools import product
from pathlib import Path

from tfwatch.config.fields import Anchor


def test_a_folder_is_located_where_its_links_and_dots_lead(tmp_path):
    (tmp_path / "real" / "real").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/real")
    (tmp_path / "real" / "link").symlink_to("../absent")
    anchor = Anchor(tmp_path, paths_are_here=False)
    for parts in product(["real", "link", "absent", "..", ".", "/"], repeat=3):
        assert anchor.locate(Path(*parts), "folder") == tmp_path.joinpath(*parts).resolve()
