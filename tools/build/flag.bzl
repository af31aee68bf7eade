"""A Boolean command-line setting."""

bool_flag = rule(lambda _: [], build_setting = config.bool(flag = True))
