import gc
import weakref

from specgap.lsp import idling


class Cycle:
    def __init__(self):
        self.own = self


def test_old_garbage_is_collected_between_edits_only_once_memory_has_grown(monkeypatch):
    for name in ("freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_: None)
    monkeypatch.setattr(idling, "FEW_OBJECTS", -1)
    monkeypatch.setattr(idling.sys, "getallocatedblocks", lambda: blocks)
    blocks, old = 1000, Cycle()
    collector, held = idling.Collector(), weakref.ref(old)
    gc.collect()
    del old
    for _ in range(50):
        collector._collect_young()
    assert held() is not None
    blocks *= 2
    collector._collect_young()
    assert held() is None
