"""The language server's workspace, driven one job at a time with no editor, watcher or second process."""

from specgap.lsp import search
from specgap.lsp.desk import Desk
from specgap.lsp.workspace import Workspace
from specgap.trees.files import Files


class Driven:
    def __init__(self, root):
        self.workspace, self.desk = Workspace(), Desk(None, "likely")
        self.workspace.roots = (root,)
        self.reshaped = [root]

    @property
    def reports(self):
        return [report for _, report in sorted(self.workspace.joint.reports.items())]

    def catch_up(self, buffers, changed=(), reshaped=()):
        """The names of the tasks that were audited."""
        workspace, audited = self.workspace, []
        places, self.reshaped = search.scopes([*self.reshaped, *reshaped]), []
        workspace.change(changed)
        workspace.found_below(places, set(search.below(places, workspace.roots, Files(buffers))))
        workspace.join()
        while workspace.unaudited:
            job = workspace.begin(min(workspace.unaudited), dict(buffers), is_near=True)
            workspace.end(job, self.desk.work(job))
            workspace.join()
            audited.append(job.home.name)
        return audited
