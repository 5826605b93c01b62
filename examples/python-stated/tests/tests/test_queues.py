from queues import Queue


def test_drain():
    queue = Queue()
    queue.put("a")
    assert queue.drain() == ["a"]
    assert queue.drain() == []
