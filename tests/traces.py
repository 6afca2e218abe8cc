"""A trace's changes, applied as the player applies them."""


class Folded:
    def __init__(self, events):
        self.objects, self.scopes, self.threads, self.locks, self.output = {}, {}, {}, {}, {}
        self.sizes = {}
        for kind, subject, *rest in (change for event in events for change in event.get("changes", ())):
            if kind == "object":
                self.objects[subject] = {}
            elif kind == "scope":
                self.scopes[subject] = rest[0]
            elif kind == "set":
                self.objects[subject][rest[0]] = rest[1]
            elif kind == "delete":
                del self.objects[subject][rest[0]]
            elif kind == "size":
                self.sizes[subject] = rest[0]
            elif kind == "output":
                self.output[subject] = self.output.get(subject, "") + rest[0]
            elif kind in ("thread", "lock"):
                getattr(self, kind + "s").setdefault(subject, {}).update(rest[0])

    def tree(self, id):
        entries = self.objects[id].items()
        return {key: self.tree(value["ref"]) if isinstance(value, dict) else value for key, value in entries}

    def shared(self, name):
        return self.tree(self.scopes[name])

    def own(self, thread, name):
        return self.tree(self.threads[thread]["scopes"][name])
