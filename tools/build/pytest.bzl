"""Tests written in Python, run by the oracles environment."""

def pytest(name, data = [], env = {}, **kwargs):
    """Runs pytest on <name>.py."""
    python = Label("@trainmark_oracles//:python")
    native.sh_test(
        name = name,
        srcs = [Label("//tools/build:pytest.sh")],
        args = ["$(rootpath %s.py)" % name],
        data = data + [name + ".py", python],
        env = env | {"PYTHON": "$(rootpath %s)" % python},
        **kwargs
    )
