class Queue:
    def __init__(self):
        self._items = []

    def put(self, item):
        self._items.append(item)

    def drain(self):
        items, self._items = self._items, []
        return items
