"""Command-line settings."""

FlagInfo = provider("The value of a setting.", fields = ["value"])

def _flag_impl(ctx):
    return [FlagInfo(value = ctx.build_setting_value)]

bool_flag = rule(_flag_impl, build_setting = config.bool(flag = True))

list_flag = rule(_flag_impl, build_setting = config.string_list(flag = True))
