"""Where includes and imports are looked for, whether Trainmark is the workspace or one that it uses."""

def include_roots(label):
    """The folder of the repository that holds `label`, and then Trainmark's if that is another."""
    roots = [repository.workspace_root or "." for repository in [label, Label("//:BUILD")]]
    return {root: None for root in roots}.keys()
