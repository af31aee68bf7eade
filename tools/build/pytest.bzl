"""Tests written in Python, run by the oracles environment."""

def pytest(name, data = [], env = {}, threaded = False, **kwargs):
    """Runs pytest on <name>.py.

    Args:
      name: of the test and of its file.
      data: what it runs and reads.
      env: its variables.
      threaded: whether its programs may compute on several threads. Small models gain less from a
        second thread than from running two tests at once.
      **kwargs: for sh_test.
    """
    python = Label("@trainmark_oracles//:python")
    native.sh_test(
        name = name,
        srcs = [Label("//tools/build:pytest.sh")],
        args = ["$(rootpath %s.py)" % name],
        data = data + [name + ".py", python],
        env = env | {"PYTHON": "$(rootpath %s)" % python} | ({} if threaded else {"OMP_NUM_THREADS": "1"}),
        **kwargs
    )
