import os
import zlib

from specgap.lsp import views
from specgap.lsp.desk import Packed


def test_the_oldest_views_in_the_cache_go_with_their_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path))
    monkeypatch.setattr(views, "MOST_BYTES", 64 << 10)
    shown = views.Views(are_virtual=False)
    for number in range(40):
        shown._view(Packed(f"{number:012}", zlib.compress(b"x" * 4000)), "pool/a_test.go")
        os.utime(tmp_path / f"views/{number:012}/pool/a_test.go", (number, number))
    assert sorted(int(each.name) for each in (tmp_path / "views").iterdir()) == list(range(24, 40))


def test_a_view_that_is_shown_again_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path))
    monkeypatch.setattr(views, "MOST_BYTES", 64 << 10)
    shown = views.Views(are_virtual=False)
    for number in range(1, 40):
        for each in (0, number):
            shown._view(Packed(f"{each:012}", zlib.compress(b"x" * 4000)), "a_test.go")
        first = tmp_path / f"views/{0:012}/a_test.go"
        assert first.exists()
        os.utime(first, (0, 0))
        os.utime(tmp_path / f"views/{number:012}/a_test.go", (number, number))
